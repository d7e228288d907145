"""What an author needs to know about this arena before entering a bot."""

from dataclasses import dataclass

from arena.remote.endpoint import Endpoint
from arena.service.jobs import heartbeats
from arena.store.database import Store


@dataclass(frozen=True)
class ArenaStatus:
    workers: int
    sandbox_problem: str | None
    """Why no worker can run strangers' code, and what the organiser must do."""
    packages: list[str]
    toolchains: list[str]
    """Like `packages`, those that every worker has."""
    gateway: Endpoint | None


def arena_status(store: Store, host: str) -> ArenaStatus:
    """`host` is the name by which the reader reached the dashboard, and so probably the gateway's too."""
    with store.read() as session:
        workers, gateways = heartbeats.alive(session, "worker"), heartbeats.alive(session, "gateway")
        problem = heartbeats.sandbox_problem(session)
    offers = [worker.details for worker in workers if worker.sandboxed or problem]

    def common(key: str) -> list[str]:
        return [item for item in offers[0][key] if all(item in offer[key] for offer in offers)] if offers else []

    gateway = None
    if gateways:
        details = gateways[0].details
        gateway = Endpoint.parse(details["public_address"] or f"{host}:{details['port']}", details["tls"])
    return ArenaStatus(len(workers), problem, common("packages"), common("toolchains"), gateway)


def scheduler_is_running(store: Store) -> bool:
    with store.read() as session:
        return bool(heartbeats.slots(session, "scheduler"))
