"""Taking a bot out of a tournament, with all the tables at which it sits."""

from unicodedata import normalize

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import pools
from arena.service.games import tables
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments import progress
from arena.service.tournaments.standings import participants_by_name, refit_pools_and_tournaments
from arena.store.database import Store
from arena.store.models import MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow
from arena.store.now import now
from arena.text import did_you_mean, quote

MAX_REASON = 200


def disqualify(store: Store, actor: Actor, tournament_id: int, name: str, reason: str) -> None:
    """Take a bot's tables out of the tournament and out of the pool's ranking.

    This is possible after the tournament's end too, since cheating may come to light late.
    """
    require(actor, Right.ORGANISE)
    reason = " ".join(reason.split())
    if not (0 < len(reason) <= MAX_REASON and reason.isprintable()):
        raise InputError(f"give a reason of up to {MAX_REASON} printable characters: everyone will see it")
    with store.write(exclusive=True) as session:
        row = progress.stored_tournament(session, tournament_id)
        everyone = participants_by_name(session, row.id)
        participant = everyone.get(normalize("NFC", name))
        if participant is None:
            raise InputError(f"no bot called {quote(name)} plays in tournament {row.id}{did_you_mean(name, everyone)}")
        _take_out_of_the_ranking(session, row, participant)
        remove_participant(session, row, participant, Reason(Code.TEXT, text=reason))
    refit_pools_and_tournaments(store, at_once=True)


def remove_participant(session: Session, row: TournamentRow, participant: ParticipantRow, reason: Reason) -> None:
    """Void all of its tables, since at three or more seats it has shaped the others' results against each other too."""
    participant.disqualified = reason
    tables.void(session, tables.of_tournament(row.id, participant.name))
    progress.recount(session, row)
    if row.state == "stalled" and not progress.progress_of(session, row).failed_matches:
        row.state, row.finished_at = "finished", now(session)


def _take_out_of_the_ranking(session: Session, row: TournamentRow, participant: ParticipantRow) -> None:
    seated = select(TableParticipantRow.table_id).join(TableRow)
    own = seated.where(TableRow.tournament_id == row.id, TableParticipantRow.name == participant.name)
    session.execute(update(MatchRow).where(MatchRow.table_id.in_(own)).values(rated=False))
    pools.mark_changed(session, row.pool_id)
