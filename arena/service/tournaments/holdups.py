"""Finding out what holds a tournament up, so that its page and `arena tournament` can say so."""

from sqlalchemy.orm import Session

from arena.competition.timetable import moment_in
from arena.reasons import Code, Reason
from arena.service.games import tables
from arena.service.jobs import heartbeats
from arena.service.permissions import Actor
from arena.service.tournaments import progress
from arena.service.tournaments.absence import offline_with_games_left
from arena.service.tournaments.start import awaits_qualifier, awaits_verdicts
from arena.store.database import Store
from arena.store.models import TableRow, TournamentRow
from arena.store.now import now


def waiting_for(store: Store, actor: Actor, tournament_id: int) -> Reason | None:
    with store.read() as session:
        row, access = progress.open_tournament(session, actor, tournament_id)
        return what_it_waits_for(session, row, store.disk_is_full()) if row.audience in access.audiences else None


def what_it_waits_for(session: Session, row: TournamentRow, disk_is_full: bool) -> Reason | None:
    """Return what keeps the tournament from starting, or some of its tables from playing, or None if nothing does."""
    overdue = row.state == "scheduled" and row.starts_at <= now(session)
    if not overdue and row.state != "running":
        return None
    if disk_is_full:  # No service can write its heartbeat then, so all seem to be dead.
        return Reason(Code.AWAITS_DISK_SPACE)
    scheduler_is_running = bool(heartbeats.alive(session, "scheduler"))
    if overdue and not scheduler_is_running:
        return Reason(Code.AWAITS_SCHEDULER)
    if overdue and awaits_qualifier(session, row.terms):
        return Reason(Code.AWAITS_QUALIFIER, number=row.terms.final_of or 0)
    if overdue and awaits_verdicts(session, row):
        return Reason(Code.AWAITS_VERDICTS)
    if overdue:
        return Reason(Code.AWAITS_EARLIER_TOURNAMENTS) if row.series_id else None
    if not heartbeats.worker_slots(session):
        return Reason(Code.AWAITS_WORKER)
    problem = heartbeats.sandbox_problem(session)
    if problem and progress.has_games_left(session, row.id, TableRow.needs_sandbox.is_(True)):
        return Reason(Code.AWAITS_SANDBOX, remedy=problem)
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
