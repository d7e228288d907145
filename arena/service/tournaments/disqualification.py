"""Taking a bot out of a tournament, with all the tables at which it sits."""

from dataclasses import dataclass
from unicodedata import normalize

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.service import pools, staff_log
from arena.service.games import tables
from arena.service.permissions import Access, Actor, Right
from arena.service.rankings import totals
from arena.service.teams.membership import team_meant_by
from arena.service.tournaments import progress
from arena.service.tournaments.schedule import audience_of_games
from arena.service.tournaments.standings import participants_by_name, refit_pools_and_tournaments
from arena.store.database import Locked, Store
from arena.store.models import MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow
from arena.store.now import now
from arena.text import did_you_mean, quote

MAX_REASON = 200


@dataclass(frozen=True)
class Consequences:
    """What disqualifying a bot would do to its tournament, as that stands now."""

    bot: str
    games_struck: int
    games_stored: int
    games_cancelled: int

    def __str__(self) -> str:
        cancelled = (
            Message(", and cancels {games_cancelled:,} that are not played yet", games_cancelled=self.games_cancelled)
            if self.games_cancelled
            else ""
        )
        return Message(
            "Disqualifying {bot} strikes out {games_struck:,} of the {games_stored:,} games that count{cancelled}.",
            bot=self.bot,
            games_struck=self.games_struck,
            games_stored=self.games_stored,
            cancelled=cancelled,
        )


def preview_disqualification(store: Store, actor: Actor, tournament_id: int, name: str) -> Consequences:
    with store.read() as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        name = _participant(session, access, row, name).name
        own, seats = tables.of_tournament(row.id, name), row.pool.players
        return Consequences(
            bot=name,
            games_struck=seats * progress.deals_stored(session, own),
            games_stored=row.games_stored,
            games_cancelled=seats * progress.deals_left(session, own),
        )


def disqualify(store: Store, actor: Actor, tournament_id: int, name: str, reason: str) -> None:
    """Take a bot's tables out of the tournament and out of the pool's ranking.

    This is possible after the tournament's end too, since cheating may come to light late.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        reason = " ".join(reason.split())
        if not (0 < len(reason) <= MAX_REASON and reason.isprintable()):
            raise InputError(
                "give a reason of up to {limit} printable characters: everyone will see it", limit=MAX_REASON
            )
        participant = _participant(session, access, row, name)
        why = Reason(Code.TEXT, text=reason)
        staff_log.record(session, access, Reason(Code.DISQUALIFIED, bot=participant.name, number=row.id, why=why))
        _take_out_of_the_ranking(session, row, participant)
        remove_participant(session, row, participant, why)
    refit_pools_and_tournaments(store, at_once=True)


def remove_participant(session: Locked, row: TournamentRow, participant: ParticipantRow, reason: Reason) -> None:
    """Void all of its tables, since at three or more seats it has shaped the others' results against each other too."""
    participant.disqualified = reason
    tables.void(session, tables.of_tournament(row.id, participant.name))
    totals.reset(session, row)
    progress.recount(session, row)
    if row.state == "stalled" and not progress.progress_of(session, row).failed_matches:
        # A knockout has more rounds to play.
        row.state, row.finished_at = ("running", None) if row.bracket else ("finished", now(session))


def _participant(session: Session, access: Access, row: TournamentRow, name: str) -> ParticipantRow:
    everyone = participants_by_name(session, row.id)
    if participant := everyone.get(normalize("NFC", name)):
        return participant
    raise InputError(
        "no bot called {name} plays in tournament {number}{guess}",
        name=quote(name),
        number=row.id,
        guess=did_you_mean(team_meant_by(session, access, name), everyone),
    )


def _take_out_of_the_ranking(session: Locked, row: TournamentRow, participant: ParticipantRow) -> None:
    seated = select(TableParticipantRow.table_id).join(TableRow)
    own = seated.where(TableRow.tournament_id == row.id, TableParticipantRow.name == participant.name)
    if audience_of_games(row) != "everyone":
        return
    session.execute(update(MatchRow).where(MatchRow.table_id.in_(own)).values(rated=False))
    totals.reset(session, row.pool)
    pools.mark_changed(session, row.pool_id)
