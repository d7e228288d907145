"""The whole arena's figures for Prometheus. They come from the database, so any dashboard gives the same."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.game.records import FaultKind
from arena.service.admin import activity
from arena.service.jobs import counters, heartbeats
from arena.store.database import Store

Family = TypeVar("Family", CounterMetricFamily, GaugeMetricFamily)

_ROLES = get_args(heartbeats.Role)


class Metrics(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        with self._store.read() as session:
            failures = counters.totals(session, "failures")
            yield _by_label(
                GaugeMetricFamily("arena_matches", "Matches that are not done.", labels=["state"]),
                activity.OPEN_STATES,
                activity.matches_by_state(session),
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
            yield CounterMetricFamily(
                "arena_lease_expiries", "Attempts that lost their worker.", failures.get("lease", 0)
            )
            yield CounterMetricFamily("arena_match_errors", "Attempts that the arena failed.", failures.get("error", 0))
            for name, meaning, value in (
                ("queue_games", "Games that wait for a worker.", activity.games_waiting(session)),
                ("games_per_second", "Games stored, over the last minute.", activity.games_per_second(session)),
                ("referee_lag_seconds", "The worst in the last minute's matches.", activity.worst_lag(session)),
                ("worker_slots", "Matches that can be played at once.", heartbeats.slots(session, "worker")),
            ):
                yield GaugeMetricFamily(f"arena_{name}", meaning, value)


def _by_label(family: Family, labels: Iterable[str], values: Mapping[str, int]) -> Family:
    """A label that has not occurred is 0 and not missing, so that its first rise shows."""
    for label in labels:
        family.add_metric([label], values.get(label, 0))
    return family
