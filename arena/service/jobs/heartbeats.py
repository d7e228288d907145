"""Queries about which services are alive."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Exists, Select, delete, exists, func, select
from sqlalchemy.orm import Session

from arena.store.models import HeartbeatRow
from arena.store.now import Now

Role = Literal["worker", "scheduler", "gateway"]

BEAT_SECONDS = 2
ALIVE_SECONDS = 3 * BEAT_SECONDS
_ALIVE = HeartbeatRow.seen_at > Now() - ALIVE_SECONDS
_FORGET_SECONDS = 3600


@dataclass(frozen=True)
class Service:
    name: str
    role: Role
    slots: int = 1
    sandboxed: bool = False
    details: dict[str, Any] = field(default_factory=dict)


def beat(session: Session, service: Service) -> None:
    session.merge(HeartbeatRow(**vars(service), seen_at=Now()))


def forget(session: Session, name: str) -> None:
    session.execute(delete(HeartbeatRow).where(HeartbeatRow.name == name))


def forget_the_dead(session: Session) -> None:
    dead = delete(HeartbeatRow).where(HeartbeatRow.seen_at < Now() - _FORGET_SECONDS)
    session.execute(dead.execution_options(synchronize_session=False))


def slots(session: Session, role: Role) -> int:
    """For workers, how many matches they can play at once. For schedulers, how many there are."""
    return session.scalar(select(func.sum(HeartbeatRow.slots)).where(HeartbeatRow.role == role, _ALIVE)) or 0


def live_workers() -> Select[str]:
    return select(HeartbeatRow.name).where(HeartbeatRow.role == "worker", _ALIVE)


def alive(session: Session, role: Role) -> Sequence[HeartbeatRow]:
    """The one heard from last comes first."""
    services = select(HeartbeatRow).where(HeartbeatRow.role == role, _ALIVE)
    return session.scalars(services.order_by(HeartbeatRow.seen_at.desc())).all()


def on_machine(session: Session, role: Role, machine: str) -> list[HeartbeatRow]:
    return [service for service in alive(session, role) if service.name.rpartition("-")[0] == machine]


def sandbox_problem(session: Session) -> str | None:
    """Why no live worker has a sandbox. None if one has, or if none is alive."""
    workers = alive(session, "worker")
    if not workers or any(worker.sandboxed for worker in workers):
        return None
    return str(workers[0].details["sandbox_problem"])


def any_sandbox() -> Exists:
    return exists().where(HeartbeatRow.sandboxed, _ALIVE)


def any_gateway() -> Exists:
    return exists().where(HeartbeatRow.role == "gateway", _ALIVE)
