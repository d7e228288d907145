"""Finding out what holds a tournament up, so that its page and `arena tournament` can say so."""

from sqlalchemy.orm import Session

from arena.competition.timetable import format_time
from arena.reasons import Code, Reason
from arena.service.jobs import heartbeats
from arena.service.permissions import Actor, Right, require
from arena.service.tournaments import progress
from arena.service.tournaments.absence import offline_with_games_left
from arena.service.tournaments.start import awaits_verdicts
from arena.store.database import Store
from arena.store.models import TableRow, TournamentRow
from arena.store.now import now


def waiting_for(store: Store, actor: Actor, tournament_id: int) -> Reason | None:
    require(actor, Right.VISIT)
    with store.read() as session:
        return what_it_waits_for(session, progress.stored_tournament(session, tournament_id))


def what_it_waits_for(session: Session, row: TournamentRow) -> Reason | None:
    """Return what keeps the tournament from starting, or some of its tables from playing, or None if nothing does."""
    if row.state == "scheduled" and row.starts_at <= now(session):
        if awaits_verdicts(session, row):
            return Reason(Code.AWAITS_VERDICTS)
        scheduler_is_running = heartbeats.alive(session, "scheduler")
        return Reason(Code.AWAITS_EARLIER_TOURNAMENTS if scheduler_is_running else Code.AWAITS_SCHEDULER)
    if row.state != "running":
        return None
    if not heartbeats.worker_slots(session):
        return Reason(Code.AWAITS_WORKER)
    problem = heartbeats.sandbox_problem(session)
    if problem and progress.has_games_left(session, row.id, TableRow.needs_sandbox.is_(True)):
        # The page and the command end the sentence themselves.
        return Reason(Code.AWAITS_SANDBOX, remedy=str(problem).rstrip("."))
    offline = offline_with_games_left(session, row)
    if not offline:
        return None
    if not heartbeats.alive(session, "gateway"):
        return Reason(Code.AWAITS_GATEWAY)
    names = ", ".join(bot.name for bot in offline)
    if deadline := max(bot.deadline or 0 for bot in offline):
        return Reason(Code.AWAITS_BOTS_UNTIL, bots=names, deadline=format_time(deadline, row.terms.timetable.timezone))
    return Reason(Code.AWAITS_BOTS, bots=names)
