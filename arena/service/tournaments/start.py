"""Starting a tournament: fixing its participants' versions, storing its tables, and scheduling a series' next one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.knockout import first_round
from arena.competition.shared_authors import without_shared_authors
from arena.competition.terms import Terms
from arena.competition.usual_names import usual_name
from arena.errors import InputError
from arena.reasons import Code, Reason, reason_of
from arena.referee.deals import new_secret
from arena.service.bots import versions
from arena.service.tournaments import progress
from arena.service.tournaments.finals.qualifiers import awaits_qualifier, require_finished_qualifier
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.lineup import Lineup, lineup_of
from arena.service.tournaments.schedule import add_knockout_round, add_milestone_tables, add_tables
from arena.store.database import Locked
from arena.store.models import BotRow, PoolRow, TournamentRow, VersionRow

VERDICT_WAIT_SECONDS = 15 * 60
"""How long a start may be put off for uploads that were in time and are still being validated."""
MAX_RUNNING_OF_A_SERIES = 3


def start_due(session: Locked, now: float) -> None:
    """Start the scheduled tournaments whose time has come, or cancel those that cannot start.

    The same transaction stores the next of a series, so each slot fires once.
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
    if now < row.deadline + VERDICT_WAIT_SECONDS and awaits_verdicts(session, row.pool, row.terms, row.deadline):
        return True
    if awaits_qualifier(session, row.terms):
        return True
    return row.series_id is not None and len(progress.running(session, row.series_id)) >= MAX_RUNNING_OF_A_SERIES


def _start_or_cancel(session: Locked, row: TournamentRow, now: float) -> None:
    for listed in row.terms.listed:
        if listed.bot in REVISIONS:
            versions.ensure_house_bot(session, listed.bot)
    lineup = lineup_of(session, row.pool, row.terms, row.deadline)
    try:
        require_finished_qualifier(session, row.terms)
        start(session, row, lineup)
    except InputError as error:
        row.state, row.finished_at = "cancelled", now
        row.notes = [Reason(Code.COULD_NOT_START, why=reason_of(error)), *lineup.notes]


def awaits_verdicts(session: Session, pool: PoolRow, terms: Terms, deadline: float, team_id: int | None = None) -> bool:
    """Say whether an upload that was in time and could play has no verdict yet.

    Such an upload counts, although the queue for validation is longest just before a deadline.
    """
    listed, rules = {listed.bot for listed in terms.listed}, pool.pool.rules
    in_time = (VersionRow.created_at <= deadline) & (BotRow.contest_id == pool.contest_id)
    if team_id:
        in_time &= BotRow.owner_id == team_id
    return any(
        validation.entered_games.admits(rules)
        and (validation.version.bot.name in listed or (terms.open and validation.version.bot.kind == "contestant"))
        for validation in versions.awaiting_verdicts(session, in_time)
    )


def start(session: Session, row: TournamentRow, lineup: Lineup) -> None:
    """Store the participants and the tables. Raises InputError, before it changes anything, if they cannot play."""
    terms, seats, participants, challengers = row.terms, row.pool.players, lineup.participants, lineup.challengers
    if terms.format == "milestone" and lineup.refused:
        raise InputError(lineup.refused[0])  # The pass mark was set for all the opponents together.
    terms.table_count(len(participants), challengers, seats)
    schedule = [] if terms.format in ("milestone", "knockout") else terms.tables(len(participants), challengers, seats)
    if terms.format in ("round-robin", "gauntlet"):
        schedule = without_shared_authors(schedule, [bot.version.bot.competing_team_id for bot in participants])
    row.state, row.notes, row.games = "running", lineup.notes, 0
    # A title that names the bots would give away what a hidden tournament keeps to its audience.
    if not terms.name and row.audience == "everyone" and terms.format != "milestone":
        row.name = _title(terms, lineup)
    for number, participant in enumerate(participants):
        participant.tournament_id, participant.number, participant.games = row.id, number, 0
    session.add_all(participants)
    if terms.format == "milestone":
        add_milestone_tables(session, row, participants[:challengers], participants[challengers:])
    elif terms.format == "knockout":
        add_knockout_round(session, row, participants, first_round(len(participants)))
    else:
        add_tables(session, row, participants, schedule, terms.deals)


def _schedule_next_of_series(session: Session, row: TournamentRow, now: float) -> None:
    """Store the series' first slot after now. So one tournament makes up for all slots that the arena was down for."""
    if row.series_id and (slot := next(row.terms.timetable.slots(now), None)):
        same = {
            key: getattr(row, key) for key in ("name", "pool_id", "stored_terms", "priority", "series_id", "audience")
        }
        session.add(
            TournamentRow(**same, secret=new_secret(), rated=row.terms.can_be_rated, state="scheduled", starts_at=slot)
        )


def _title(terms: Terms, lineup: Lineup) -> str:
    names = [bot.name for bot in lineup.participants if bot.challenger or terms.format != "gauntlet"]
    return usual_name(terms.format, names)
