"""Finding out what holds a tournament up, so that its page and `arena tournament` can say so."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.timetable import moment_in
from arena.reasons import Code, Reason
from arena.service.games import cannot_run, tables
from arena.service.jobs import heartbeats
from arena.service.permissions import Access, Actor, Right
from arena.service.tournaments import progress
from arena.service.tournaments.absence import offline_with_games_left
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.start import awaited_uploads, awaits_qualifier
from arena.store.database import Store
from arena.store.models import ParticipantRow, TableRow, TournamentRow, ValidationRow
from arena.store.now import now


def waiting_for(store: Store, actor: Actor, tournament_id: int) -> Reason | None:
    with store.read() as session:
        row, access = progress.open_tournament(session, actor, tournament_id)
        return (
            what_it_waits_for(session, row, access, store.disk_is_full()) if row.audience in access.audiences else None
        )


def what_it_waits_for(session: Session, row: TournamentRow, access: Access, disk_is_full: bool) -> Reason | None:
    """Return what keeps the tournament from starting, or some of its tables from playing, or None if nothing does."""
    is_staff = access.may(Right.RUN_CONTEST)
    overdue = row.state == "scheduled" and row.starts_at <= now(session)
    if row.state == "finished" and format_of(row).gives_marks:
        return _verdicts(session, row, is_staff)
    if not overdue and row.state != "running":
        return None
    if disk_is_full:  # No service can write its heartbeat then, so all seem to be dead.
        return Reason(Code.AWAITS_DISK_SPACE)
    scheduler_is_running = bool(heartbeats.alive(session, "scheduler"))
    if overdue and not scheduler_is_running:
        return Reason(Code.AWAITS_SCHEDULER)
    if overdue and awaits_qualifier(session, row.terms):
        return Reason(Code.AWAITS_QUALIFIER, number=row.terms.final_of or 0)
    if overdue and (verdicts := _verdicts(session, row, is_staff)):
        return verdicts
    if overdue:
        return Reason(Code.AWAITS_EARLIER_TOURNAMENTS) if row.series_id else None
    if not heartbeats.worker_slots(session):
        return Reason(Code.AWAITS_WORKER)
    problem = heartbeats.sandbox_problem(session)
    if problem and progress.has_games_left(session, row.id, TableRow.needs_sandbox.is_(True)):
        return Reason(Code.AWAITS_SANDBOX, remedy=problem) if is_staff else Reason(Code.AWAITS_A_SANDBOX)
    for version_id, why in cannot_run.held_back(session).items():
        if progress.has_games_left(session, row.id, TableRow.id.in_(tables.of_version(version_id))):
            seat = select(ParticipantRow).filter_by(tournament_id=row.id, version_id=version_id).limit(1)
            return Reason(
                Code.AWAITS_WHAT_A_BOT_NEEDS,
                bot=session.scalars(seat).one().name,
                why=why if is_staff else Reason(Code.CANNOT_RUN_PRIVATELY),
            )
    offline = offline_with_games_left(session, row)
    if not offline:
        # The scheduler that `arena tournament` starts for one tournament writes no heartbeat, but its matches show.
        looked_after = scheduler_is_running or progress.has_games_left(session, row.id, tables.under_way())
        return None if looked_after else Reason(Code.AWAITS_SCHEDULER)
    if not heartbeats.alive(session, "gateway"):
        return Reason(Code.AWAITS_GATEWAY)
    names = ", ".join(bot.name for bot in offline)
    if deadline := max(bot.deadline or 0 for bot in offline):
        return Reason(Code.AWAITS_BOTS_UNTIL, bots=names, deadline=moment_in(deadline, row.terms.timetable.timezone))
    return Reason(Code.AWAITS_BOTS, bots=names)


def _verdicts(session: Session, row: TournamentRow, is_staff: bool) -> Reason | None:
    """Staff are also told whose verdicts are missing, and what keeps them."""
    if not (uploads := awaited_uploads(session, row)):
        return None
    if not is_staff:
        return Reason(Code.AWAITS_VERDICTS)
    first = session.get_one(ValidationRow, uploads[0].id)
    if first.job.needs_sandbox and (problem := heartbeats.sandbox_problem(session)):
        return Reason(Code.AWAITS_VERDICTS_AND, what=Reason(Code.AWAITS_SANDBOX, remedy=problem))
    if not heartbeats.worker_slots(session):
        return Reason(Code.AWAITS_VERDICTS_AND, what=Reason(Code.AWAITS_WORKER))
    if first.job.state == "failed":
        return Reason(Code.AWAITS_A_FAILED_VALIDATION, bot=first.version.bot.name)
    return Reason(Code.AWAITS_SO_MANY_VERDICTS, count=len(uploads), bot=first.version.bot.name)
