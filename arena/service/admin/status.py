"""What an author needs to know about this arena before entering a bot."""

from dataclasses import dataclass

from arena.reasons import Code, Reason
from arena.remote.endpoint import Endpoint
from arena.service.jobs import heartbeats
from arena.service.permissions import Actor, Right, may, require
from arena.store.database import Store


@dataclass(frozen=True)
class ArenaStatus:
    workers: int
    sandbox_problem: Reason | None
    """What must be done so that strangers' code can run, if no worker has a sandbox. Only organisers are told."""
    packages: list[str]
    """The Python packages that every worker offers to bots."""
    toolchains: list[str]
    """The compilers and interpreters that every worker offers to bots."""
    gateway: Endpoint | None
    institution_login: bool


def arena_status(store: Store, actor: Actor, host: str) -> ArenaStatus:
    """`host` is the name by which the reader reached the dashboard, and so probably the gateway's name too."""
    require(actor, Right.VISIT)
    with store.read() as session:
        workers, gateways = heartbeats.alive(session, "worker"), heartbeats.alive(session, "gateway")
        problem = heartbeats.sandbox_problem(session)
    gateway = None
    if gateways:
        details = gateways[0].details
        gateway = Endpoint.parse(details["public_address"] or f"{host}:{details['port']}", details["tls"])
    return ArenaStatus(
        workers=len(workers),
        sandbox_problem=problem if may(actor, Right.ORGANISE) else problem and Reason(Code.SEE_THE_ORGANISE_PAGE),
        packages=heartbeats.offered_by_all(workers, "packages"),
        toolchains=heartbeats.offered_by_all(workers, "toolchains"),
        gateway=gateway,
        institution_login=bool(store.settings.oidc_issuer),
    )


def scheduler_is_running(store: Store, actor: Actor) -> bool:
    require(actor, Right.ORGANISE)
    with store.read() as session:
        return bool(heartbeats.alive(session, "scheduler"))
