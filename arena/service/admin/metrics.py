"""The whole arena's figures for Prometheus. They come from the database, so any dashboard gives the same."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.game.records import FaultKind
from arena.service.jobs import counters, heartbeats, leases
from arena.service.permissions import Actor, Right, require
from arena.store.database import Store
from arena.store.models import JobRow, MatchRow, PoolRow, TableRow
from arena.store.now import Now

Family = TypeVar("Family", CounterMetricFamily, GaugeMetricFamily)

_WINDOW_SECONDS = 60
_LATELY = JobRow.worked_at > select(Now() - _WINDOW_SECONDS).scalar_subquery()
_OPEN_STATES = (*leases.UNFINISHED_STATES, "failed")
_ROLES = get_args(heartbeats.ServiceRole)


@dataclass(frozen=True)
class Metrics(Collector):
    """The figures of one moment, in the form that prometheus_client prints."""

    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def read_metrics(store: Store, actor: Actor) -> Metrics:
    require(actor, Right.VISIT)
    with store.read() as session:
        return Metrics(list(_families(session)))


def _families(session: Session) -> Iterator[Metric]:
    by_state = select(JobRow.state, func.count()).where(JobRow.state.in_(_OPEN_STATES)).group_by(JobRow.state)
    yield _by_label(
        GaugeMetricFamily("arena_matches", "Matches and validations that are not done.", labels=["state"]),
        _OPEN_STATES,
        dict(session.execute(by_state).all()),
    )
    yield _by_label(
        CounterMetricFamily("arena_games", "Games stored.", labels=["kind"]),
        ("tournament", "ladder", "challenge"),
        counters.totals(session, "games"),
    )
    yield _by_label(
        CounterMetricFamily("arena_faults", "Bots' faults in stored games.", labels=["kind"]),
        get_args(FaultKind),
        counters.totals(session, "faults"),
    )
    yield _by_label(
        GaugeMetricFamily("arena_services", "Services that are alive.", labels=["role"]),
        _ROLES,
        {role: len(heartbeats.alive(session, role)) for role in _ROLES},
    )
    failures = counters.totals(session, "failures")
    yield CounterMetricFamily("arena_lease_expiries", "Attempts that lost their worker.", failures.get("lease", 0))
    yield CounterMetricFamily("arena_match_errors", "Attempts that the arena failed.", failures.get("error", 0))
    games_stored = session.scalar(select(func.sum(JobRow.games_played)).where(_LATELY, JobRow.state == "done")) or 0
    worst_lag = session.scalar(select(func.max(JobRow.lag)).where(_LATELY)) or 0
    for name, meaning, value in (
        ("queue_games", "Games that wait for a worker.", _games_waiting(session)),
        ("games_per_second", "Games stored, over the last minute.", games_stored / _WINDOW_SECONDS),
        ("referee_lag_seconds", "The worst in the last minute's matches.", worst_lag),
        ("worker_slots", "Matches that can be played at once.", heartbeats.worker_slots(session)),
    ):
        yield GaugeMetricFamily(f"arena_{name}", meaning, value)


def _games_waiting(session: Session) -> int:
    """Count the games that are scheduled and that no worker has begun."""
    unplanned = select(func.sum(TableRow.deals_unplanned * PoolRow.players)).select_from(TableRow).join(PoolRow)
    planned = (
        select(func.sum(MatchRow.deals * PoolRow.players - MatchRow.games_parked))
        .select_from(JobRow)
        .join(MatchRow)
        .join(TableRow)
    )
    parts = (
        unplanned.where(TableRow.deals_unplanned > 0),
        planned.join(PoolRow).where(JobRow.state.in_(("planned", "queued"))),
    )
    return sum(session.scalar(part) or 0 for part in parts)


def _by_label(family: Family, labels: Iterable[str], values: Mapping[str, int]) -> Family:
    # A label that has not occurred yet is 0 and not missing, so that its first rise shows.
    for label in labels:
        family.add_metric([label], values.get(label, 0))
    return family
