"""Starting a tournament: fixing its participants' versions, storing its tables, and scheduling a series' next one."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.shared_authors import without_shared_authors
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.reasons import Code, Reason, reason_of
from arena.referee.deals import new_secret
from arena.service.bots import versions
from arena.service.games import tables
from arena.service.tournaments import progress
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.lineup import Lineup, lineup_of
from arena.store.models import ParticipantRow, TournamentRow, VersionRow

VERDICT_WAIT_SECONDS = 15 * 60
"""How long a start may be put off for uploads that were in time and are still being validated."""
MAX_RUNNING_OF_A_SERIES = 3

_NAMES_IN_TITLE = 4


def start_due(session: Session, now: float) -> None:
    """Start the scheduled tournaments whose time has come, or cancel those that cannot start.

    This needs an exclusive transaction. The same one stores the next of a series, so each slot fires once.
    """
    due = select(TournamentRow).where(TournamentRow.state == "scheduled", TournamentRow.starts_at <= now)
    for row in session.scalars(due.order_by(TournamentRow.starts_at, TournamentRow.id)).all():
        with isolated(session, row):
            if _must_wait(session, row, now):
                continue
            _schedule_next_of_series(session, row, now)
        # This is apart, so that the series goes on if only the start fails.
        if row.state == "scheduled":
            with isolated(session, row):
                _start_or_cancel(session, row, now)


def _must_wait(session: Session, row: TournamentRow, now: float) -> bool:
    # An upload that was in time counts, although the queue for validation is longest just before a deadline.
    if now < row.starts_at + VERDICT_WAIT_SECONDS and awaits_verdicts(session, row):
        return True
    return row.series_id is not None and len(progress.running(session, row.series_id)) >= MAX_RUNNING_OF_A_SERIES


def _start_or_cancel(session: Session, row: TournamentRow, now: float) -> None:
    for listed in row.terms.listed:
        if listed.bot in REVISIONS:
            versions.ensure_house_bot(session, listed.bot)
    lineup = lineup_of(session, row.pool.pool, row.terms, row.starts_at)
    try:
        start(session, row, lineup)
    except InputError as error:
        row.state, row.finished_at = "cancelled", now
        row.notes = [Reason(Code.COULD_NOT_START, why=reason_of(error)), *lineup.notes]


def awaits_verdicts(session: Session, row: TournamentRow) -> bool:
    """Say whether an upload that was in time, and that could play in this tournament, has no verdict yet."""
    terms, rules = row.terms, row.pool.pool.rules
    listed = {listed.bot for listed in terms.listed}
    return any(
        validation.entered_games.admits(rules) and (terms.open or validation.version.bot.name in listed)
        for validation in versions.awaiting_verdicts(session, VersionRow.created_at <= row.starts_at)
    )


def start(session: Session, row: TournamentRow, lineup: Lineup) -> None:
    """Store the participants and the tables. Raises InputError, before it changes anything, if they cannot play."""
    terms, seats, participants = row.terms, row.pool.players, lineup.participants
    schedule = terms.tables(len(participants), lineup.challengers, seats)
    if terms.format != "challenge":
        schedule = without_shared_authors(schedule, [bot.version.bot.untrusted_owner_id for bot in participants])
    row.state, row.notes = "running", lineup.notes
    row.name, row.games = terms.name or _title(terms, lineup), 0
    for number, participant in enumerate(participants):
        participant.tournament_id, participant.number, participant.games = row.id, number, 0
    session.add_all(participants)
    add_tables(session, row, participants, schedule, terms.deals)


def add_tables(
    session: Session,
    row: TournamentRow,
    participants: Sequence[ParticipantRow],
    schedule: Sequence[tuple[int, ...]],
    deals: int,
    first_number: int = 0,
) -> None:
    """Store tables and count their games. The `schedule` has each table as indices into `participants`."""
    games = deals * row.pool.players
    row.games += len(schedule) * games
    for index, count in Counter(index for table in schedule for index in table).items():
        participants[index].games += count * games
    tables.create(
        session,
        "challenge" if row.challenger_id else "tournament",
        [[(participants[index].name, participants[index].version) for index in table] for table in schedule],
        deals,
        first_number,
        tournament_id=row.id,
        pool_id=row.pool_id,
        secret=row.secret,
        rated=row.rated,
        priority=row.priority,
        account_id=row.challenger_id,
    )


def _schedule_next_of_series(session: Session, row: TournamentRow, now: float) -> None:
    """Store the series' first slot after now. So one tournament makes up for all slots that the arena was down for."""
    if row.series_id and (slot := next(row.terms.timetable.slots(now), None)):
        same = {key: getattr(row, key) for key in ("name", "pool_id", "stored_terms", "priority", "series_id")}
        session.add(TournamentRow(**same, secret=new_secret(), rated=True, state="scheduled", starts_at=slot))


def _title(terms: Terms, lineup: Lineup) -> str:
    names = [bot.name for bot in lineup.participants if bot.challenger or terms.format != "gauntlet"]
    who = ", ".join(names) if len(names) <= _NAMES_IN_TITLE else f"{len(names)} bots"
    return f"{terms.format.capitalize()} of {who}"
