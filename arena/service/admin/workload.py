"""What the services are doing, for the organiser."""

from dataclasses import dataclass

from arena.service.accounts.logins import Account
from arena.service.games import matches
from arena.service.games.reports import MatchLine, match_lines
from arena.service.jobs import heartbeats
from arena.service.paging import Page
from arena.store.database import Store
from arena.store.models import MatchKind, MatchState


@dataclass(frozen=True)
class WorkerInfo:
    name: str
    slots: int
    playing: int
    sandbox_problem: str | None


@dataclass(frozen=True)
class Workload:
    workers: list[WorkerInfo]
    schedulers: int
    queue: dict[MatchKind, dict[MatchState, int]]
    """The matches that are not over, by kind and state."""
    failed: list[tuple[MatchLine, str]]
    """Each with its last error."""
    more_failed: bool


def workload(store: Store, organiser: Account, page: Page) -> Workload:
    organiser.require_organiser()
    with store.read() as session:
        open_matches = matches.unfinished(session)
        queue: dict[MatchKind, dict[MatchState, int]] = {}
        for match in open_matches:
            states = queue.setdefault(match.kind, {})
            states[match.state] = states.get(match.state, 0) + 1
        playing = [match.worker for match in open_matches if match.state == "running"]
        workers = [
            WorkerInfo(
                row.name, row.slots, playing.count(row.name), None if row.sandboxed else row.details["sandbox_problem"]
            )
            for row in sorted(heartbeats.alive(session, "worker"), key=lambda row: row.name)
        ]
        rows, more = page.cut(matches.failed(session, *page.window))
        failed = [(line, row.error or "") for line, row in zip(match_lines(session, rows), rows, strict=True)]
        return Workload(workers, heartbeats.slots(session, "scheduler"), queue, failed, more)
