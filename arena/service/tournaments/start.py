"""Starting a tournament: fixing its participants' versions, storing its tables, and scheduling a series' next one."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.reasons import Code, Reason, reason_of
from arena.referee.deals import new_secret
from arena.service.bots import versions
from arena.service.tournaments import lifecycle, progress
from arena.service.tournaments.finals.qualifiers import qualifier_of, require_finished_qualifier
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.lineup import Lineup
from arena.service.tournaments.schedule import add_tables
from arena.store.database import Locked
from arena.store.models import BotRow, TournamentRow, VersionRow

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
                _start_or_cancel(session, row)


def _must_wait(session: Session, row: TournamentRow, now: float) -> bool:
    if now < row.deadline + format_of(row).verdict_wait_seconds and awaited_uploads(session, row):
        return True
    if awaits_qualifier(session, row.terms):
        return True
    return row.series_id is not None and len(progress.running(session, row.series_id)) >= MAX_RUNNING_OF_A_SERIES


def _start_or_cancel(session: Locked, row: TournamentRow) -> None:
    for listed in row.terms.listed:
        if listed.bot in REVISIONS:
            versions.ensure_house_bot(session, listed.bot)
    lineup = format_of(row).lineup(session)
    try:
        require_finished_qualifier(session, row.terms)
        start(session, row, lineup)
    except InputError as error:
        lifecycle.report_event(session, row, "cancel")
        row.notes = [Reason(Code.COULD_NOT_START, why=reason_of(error)), *lineup.notes]


def awaits_qualifier(session: Session, terms: Terms) -> bool:
    """A team with an extension in the qualifier can still qualify, so that and the new standings are waited for."""
    if (qualifier := qualifier_of(session, terms)) is None:
        return False
    is_stale = qualifier.state == "finished" and qualifier.changes != qualifier.changes_fitted
    return is_stale or not format_of(qualifier).is_final(session)


def awaited_uploads(session: Session, row: TournamentRow) -> list[VersionRow]:
    """Return the uploads that were in time and could play, and have no verdict yet.

    Such an upload counts, although the queue for validation is longest just before a deadline.
    """
    terms, rules = row.terms, row.pool.pool.rules
    listed = {listed.bot for listed in terms.listed if listed.version is None}
    in_time = (VersionRow.created_at <= row.deadline) & (BotRow.contest_id == row.pool.contest_id)

    def could_play(bot: BotRow) -> bool:
        return bot.key in listed or (terms.open and bot.kind == "contestant" and bot.key not in terms.excluded)

    untested = versions.without_verdicts(session, in_time)
    return [each.version for each in untested if each.entered_games.admits(rules) and could_play(each.version.bot)]


def start(session: Locked, row: TournamentRow, lineup: Lineup) -> None:
    """Store the participants and the tables. Raises InputError, before it changes anything, if they cannot play."""
    its_format, participants = format_of(row), lineup.participants
    schedule = its_format.first_tables(lineup)

    lifecycle.report_event(session, row, "start")
    row.notes, row.games = lineup.notes, 0
    # A title that names the bots would give away what a hidden tournament keeps to its audience.
    if not row.terms.name and row.audience == "everyone":
        row.title = its_format.title(participants)
    for participant in participants:
        participant.tournament_id = row.id
    session.add_all(participants)
    if schedule:
        add_tables(session, row, participants, schedule, row.terms.deals)
    else:
        its_format.add_next_round(session)


def _schedule_next_of_series(session: Locked, row: TournamentRow, now: float) -> None:
    """Store the series' first slot after now. So one tournament makes up for all slots that the arena was down for."""
    if row.series_id and (slot := next(row.terms.timetable.slots(now), None)):
        same = {
            key: getattr(row, key) for key in ("title", "pool_id", "stored_terms", "priority", "series_id", "audience")
        }
        session.add(TournamentRow(**same, secret=new_secret(), rated=format_of(row).can_be_rated, starts_at=slot))
