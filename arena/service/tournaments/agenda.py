"""What is on in a contest now, and an author's next deadline."""

from typing import NamedTuple

from sqlalchemy import Select, case, select

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.permissions import Access, Actor, access_to
from arena.service.tournaments.progress import MAY_STILL_PLAY
from arena.service.tournaments.reports import TournamentSummary, in_the_contest, summaries_of
from arena.store.database import Store
from arena.store.models import BotRow, ExtensionRow, TournamentRow
from arena.store.now import now


class Deadline(NamedTuple):
    tournament: TournamentSummary
    at: float
    extended: bool


def on_now(store: Store, actor: Actor, count: int, contest: str = DEFAULT_CONTEST) -> list[TournamentSummary]:
    """Return a few tournaments: those that are running, then the next to start, and then the newest others."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        urgency = case({"running": 0, "scheduled": 1}, value=TournamentRow.state, else_=2)
        start = case((urgency < 2, TournamentRow.starts_at), else_=0)
        shown = _tournaments(access).where(TournamentRow.state != "cancelled")
        rows = session.scalars(shown.order_by(urgency, start, TournamentRow.id.desc()).limit(count)).all()
        return summaries_of(session, rows, access)


def next_deadline(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> Deadline | None:
    """Return the next deadline of a tournament that would take the actor's bots, with their team's extension."""
    with store.read() as session:
        access, present = access_to(session, actor, contest), now(session)
        if access.member is None and not access.contest.self_enrol:
            return None
        own = select(ExtensionRow).where(ExtensionRow.team_id == access.team_id, ExtensionRow.deadline > present)
        extensions = {row.tournament_id: row.deadline for row in session.scalars(own)}
        own_keys = {bot.key for bot in session.scalars(select(BotRow).filter_by(owner_id=access.team_id or 0))}
        ahead = [
            (at, row)
            for row in session.scalars(_tournaments(access).where(MAY_STILL_PLAY))
            if (at := max(row.deadline, extensions.get(row.id, 0))) > present and _takes_uploads(row, own_keys)
        ]
        if not ahead:
            return None
        at, row = min(ahead, key=lambda pair: (pair[0], pair[1].id))
        return Deadline(summaries_of(session, [row], access)[0], at, extended=at > row.deadline)


def _tournaments(access: Access) -> Select[TournamentRow]:
    return select(TournamentRow).where(in_the_contest(access), TournamentRow.challenger_id.is_(None))


def _takes_uploads(row: TournamentRow, own_keys: set[str]) -> bool:
    return row.terms.open or any(listed.bot in own_keys and not listed.version for listed in row.terms.listed)
