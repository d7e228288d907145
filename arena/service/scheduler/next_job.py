"""Which job the workers get next: one that is waiting, a new heat of a tournament, or a ladder's heat.

arena/service/jobs/kinds.py has the priorities and the shares.
"""

from functools import cache
from math import inf
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, case, func, literal, select, true
from sqlalchemy.orm import aliased

from arena.service.games import cannot_run, matches, tables
from arena.service.jobs import heartbeats, leases
from arena.service.jobs.kinds import (
    IDLE_PRIORITY,
    PERSONAL_KINDS,
    PRIORITIES,
    QUICK_KINDS,
    SHARE_SECONDS,
    seconds_used,
)
from arena.service.ladders.planning import LadderPlanner
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.planning import TournamentPlanner
from arena.store.database import Locked
from arena.store.models import BotRow, JobRow, MatchRow, TableRow, TournamentRow
from arena.store.now import Now

_Priority = SQLColumnExpression[int]
_TeamId = SQLColumnExpression[int | None]
_OWN_MATCHES = select(MatchRow.id).join(TableRow).where(MatchRow.job_id == JobRow.id).correlate(JobRow)


class JobPlanner:
    """Chooses the jobs of one round of the scheduler. `slots` is how many jobs the workers run at once."""

    def __init__(self, session: Locked, only_tournament: int | None, slots: int) -> None:
        self._session, self._only_tournament, self._slots = session, only_tournament, slots
        self._ladders = LadderPlanner(session, slots)
        self._tournaments: dict[int, TournamentPlanner] = {}
        self._seconds_used: dict[int, float] | None = None

    def next_job(self, starts_now: bool) -> JobRow | None:
        """Return the job to queue next, which may be newly planned, or None if nothing should be queued now.

        `starts_now` says whether a worker is free for it.
        """
        job, job_priority, tournament, tournament_priority = self._what_waits()
        priority = max(job_priority, tournament_priority)
        # A ladder's heat is never queued ahead, since it should be chosen by the latest ratings.
        ladders_may_play = starts_now and self._only_tournament is None and priority < PRIORITIES["ladder"]
        if ladders_may_play and (
            ladder_job := self._ladders.plan_heat(for_whom=lambda bot: priority == -inf or not bot.house)
        ):
            return ladder_job
        if tournament is None or job_priority >= tournament_priority:
            # Nor is a job that goes last, which would then start before whatever is asked for meanwhile.
            return None if job and job.priority < IDLE_PRIORITY and not starts_now else job
        with isolated(self._session, tournament):
            if tournament.id not in self._tournaments:
                planner = TournamentPlanner(self._session, tournament, _table_is_ready(), self._slots)
                self._tournaments[tournament.id] = planner
            return self._tournaments[tournament.id].plan_heat(starts_now)
        return None

    def next_quick_job(self) -> JobRow | None:
        """Return a job for a quick lane: a first rating, a job of a quick kind, or more games for a first place.

        A first rating goes first, so that it does not wait for the verdicts on all the other uploads.
        """
        if job := self._ladders.plan_heat(for_whom=lambda bot: not bot.house and not bot.games):
            return job
        if job := self._queued_behind_heats():
            return job
        if found := self._first_job(JobRow.kind.in_(QUICK_KINDS)):
            return found[0]
        return self._ladders.plan_heat(for_whom=lambda bot: not bot.house and not bot.placed)

    def _queued_behind_heats(self) -> JobRow | None:
        """Its message stays in the broker, and whoever claims it first runs it."""
        queued = select(JobRow).where(JobRow.state == "queued", ~JobRow.quick, JobRow.kind.in_(QUICK_KINDS))
        # The row is locked, since a worker may claim it at any moment.
        return self._session.scalar(queued.order_by(JobRow.id.desc()).limit(1).with_for_update(skip_locked=True))

    def highest_waiting_priority(self) -> float:
        _, job_priority, _, tournament_priority = self._what_waits()
        return max(job_priority, tournament_priority)

    def _what_waits(self) -> tuple[JobRow | None, float, TournamentRow | None, float]:
        """Return the first stored job and the first tournament that could start now, each with its priority."""
        unplanned = select(TableRow.id).where(TableRow.deals_unplanned > 0).exists()
        planned = select(JobRow.id).where(JobRow.state == "planned").exists()
        # This is far cheaper than putting what waits in order, which matters while the arena is idle.
        any_table, any_job = self._session.execute(select(unplanned, planned)).one()
        job, tournament = self._first_job() if any_job else None, self._first_tournament() if any_table else None
        return *(job or (None, -inf)), *(tournament or (None, -inf))

    def _first_job(self, *only: ColumnElement[bool]) -> tuple[JobRow, int] | None:
        """Such a job has no matches, or is a heat that was parked or put back."""
        ready = [_job_is_ready(), *only]
        if self._only_tournament:
            ready.append(_OWN_MATCHES.where(MatchRow.tournament_id == self._only_tournament).exists())
        priority = self._priority(JobRow.priority, case((JobRow.kind.in_(PERSONAL_KINDS), JobRow.team_id)))
        # Of the halves of a heat that failed, the smallest goes first, which soon finds a match that kills workers.
        size = select(func.count()).where(MatchRow.job_id == JobRow.id).correlate(JobRow).scalar_subquery()
        halves_first = case((JobRow.error.is_not(None), size)).nulls_last()
        keys: list[Any] = [priority.desc(), *self._by_use(JobRow.team_id), halves_first, JobRow.id]
        found = self._session.execute(select(JobRow, priority).where(*ready).order_by(*keys).limit(1)).first()
        return (found[0], found[1]) if found else None

    def _first_tournament(self) -> tuple[TournamentRow, int] | None:
        """Tournaments of one priority take turns: the one whose latest match was planned longest ago goes first."""
        wanted = true() if self._only_tournament is None else TournamentRow.id == self._only_tournament
        unplanned = select(TableRow.id).where(TableRow.tournament_id == TournamentRow.id, TableRow.deals_unplanned > 0)
        ready = TournamentRow.state == "running", wanted, unplanned.where(_table_is_ready()).exists()
        priority = self._priority(TournamentRow.priority, TournamentRow.challenger_id)
        latest = select(func.max(MatchRow.id)).where(MatchRow.tournament_id == TournamentRow.id).scalar_subquery()
        keys: list[Any] = [
            priority.desc(),
            *self._by_use(TournamentRow.challenger_id),
            latest.nulls_first(),
            TournamentRow.id,
        ]
        found = self._session.execute(select(TournamentRow, priority).where(*ready).order_by(*keys).limit(1)).first()
        return (found[0], found[1]) if found else None

    def _used(self) -> dict[int, float]:
        if self._seconds_used is None:
            self._seconds_used = seconds_used(self._session, PERSONAL_KINDS)
        return self._seconds_used

    def _priority(self, usual: _Priority, team_id: _TeamId) -> ColumnElement[int]:
        over_share = [team for team, seconds in self._used().items() if seconds > SHARE_SECONDS]
        return case((team_id.in_(over_share) & (usual > IDLE_PRIORITY), IDLE_PRIORITY), else_=usual)

    def _by_use(self, team_id: _TeamId) -> list[ColumnElement[float]]:
        """Return the key that puts the teams first that have used the workers least."""
        return [case(self._used(), value=team_id, else_=literal(0.0))] if self._used() else []


# These two conditions are kept, since building them takes longer than running them.
@cache
def _job_is_ready() -> ColumnElement[bool]:
    paused = select(TournamentRow.id).where(TournamentRow.state == "paused")
    held_up = TableRow.tournament_id.in_(paused) | ~_remote_bots_are_free() | cannot_run.at_the_table()
    waiting = (JobRow.state == "planned") & (JobRow.retry_at <= Now()) & (JobRow.kind != "trial")
    return waiting & _workers_can_take(JobRow) & ~_OWN_MATCHES.where(held_up).exists()


@cache
def _table_is_ready() -> ColumnElement[bool]:
    return _workers_can_take(TableRow) & _remote_bots_are_free() & ~cannot_run.at_the_table()


def _workers_can_take(work: type[JobRow] | type[TableRow]) -> ColumnElement[bool]:
    """Jobs and tables both have a kind, a team and `needs_sandbox`, so the same rule applies to both."""
    other = aliased(JobRow)
    same_team = select(other.id).where(
        other.state.in_(leases.UNDER_WAY_STATES), other.team_id == work.team_id, other.kind == work.kind
    )
    return and_(
        ~work.needs_sandbox | heartbeats.any_sandbox(),
        # A build may take minutes, so one team must not fill every worker.
        work.kind.not_in(PERSONAL_KINDS) | ~same_team.correlate(work).exists(),
    )


def _remote_bots_are_free() -> ColumnElement[bool]:
    # A remote bot has one stream and one clock, so it plays one heat at a time.
    offline_or_busy = BotRow.remote & (~BotRow.online | BotRow.id.in_(matches.remote_bots_under_way()))
    return ~TableRow.remote | (heartbeats.any_gateway() & ~tables.has_a_bot(offline_or_busy))
