"""Which services are alive. Each worker, scheduler and gateway writes a heartbeat every few seconds."""

import logging
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import Exists, Select, delete, exists, func, select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.reasons import Reason
from arena.store import schema
from arena.store.database import Store, cause_of
from arena.store.models import HeartbeatRow
from arena.store.now import Now

_log = logging.getLogger(__name__)

ServiceRole = Literal["worker", "scheduler", "gateway"]

BEAT_SECONDS = 2
ALIVE_SECONDS = 3 * BEAT_SECONDS
_FORGET_SECONDS = 3600
_ALIVE = HeartbeatRow.seen_at > Now() - ALIVE_SECONDS


@dataclass(frozen=True)
class Service:
    """What a service says about itself in each heartbeat."""

    name: str
    role: ServiceRole
    slots: int = 1
    """How many jobs a worker runs at once."""
    sandboxed: bool = False
    details: dict[str, Any] = field(default_factory=dict)


@contextmanager
def heartbeat(store: Store, service: Service) -> Iterator[None]:
    """Write heartbeats during the block. If a newer version migrates the database, this process is told to stop."""
    stopped = threading.Event()

    def keep_beating() -> None:
        while not stopped.is_set():
            try:
                with store.write() as session:
                    schema.refuse_newer(session.connection())
                    beat(session, service)
            except schema.NewerSchemaError as error:
                _log.error("stopping, as %s", error)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            except OperationalError as error:
                _log.warning("cannot reach the database: %s", cause_of(error))
            except Exception:
                _log.exception("a heartbeat failed")
            stopped.wait(BEAT_SECONDS)

    thread = threading.Thread(target=keep_beating, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        with suppress(OperationalError), store.write() as session:
            forget(session, service.name)


def beat(session: Session, service: Service) -> None:
    session.merge(HeartbeatRow(**vars(service), seen_at=Now()))


def forget(session: Session, name: str) -> None:
    session.execute(delete(HeartbeatRow).where(HeartbeatRow.name == name))


def forget_the_dead(session: Session) -> None:
    dead = delete(HeartbeatRow).where(HeartbeatRow.seen_at < Now() - _FORGET_SECONDS)
    session.execute(dead.execution_options(synchronize_session=False))


def alive(session: Session, role: ServiceRole) -> Sequence[HeartbeatRow]:
    """Return the live services of one role, beginning with the one that was heard from last."""
    services = select(HeartbeatRow).where(HeartbeatRow.role == role, _ALIVE)
    return session.scalars(services.order_by(HeartbeatRow.seen_at.desc())).all()


def alive_on_machine(session: Session, role: ServiceRole, machine: str) -> list[HeartbeatRow]:
    return [service for service in alive(session, role) if service.name.rpartition("-")[0] == machine]


def worker_slots(session: Session) -> int:
    """Return how many jobs the live workers can run at once."""
    return session.scalar(select(func.sum(HeartbeatRow.slots)).where(HeartbeatRow.role == "worker", _ALIVE)) or 0


def sandbox_problem_of(service: HeartbeatRow) -> Reason | None:
    """Return why this worker has no sandbox, or None if it has one or is no worker."""
    stored = None if service.sandboxed else service.details.get("sandbox_problem")
    return Reason.from_json(stored) if stored else None


def sandbox_problem(session: Session) -> Reason | None:
    """Return why no live worker has a sandbox. It is None if one has, or if no worker is alive."""
    workers = alive(session, "worker")
    if not workers or any(worker.sandboxed for worker in workers):
        return None
    return sandbox_problem_of(workers[0])


def offered_by_all(workers: Sequence[HeartbeatRow], what: Literal["packages", "toolchains"]) -> list[str]:
    """Return what all these workers offer to bots. If any has a sandbox, those without one do not count."""
    sandboxed = [worker for worker in workers if worker.sandboxed]
    offers = [worker.details[what] for worker in sandboxed or workers]
    return [item for item in offers[0] if all(item in offer for offer in offers)] if offers else []


def live_worker_names() -> Select[str]:
    return select(HeartbeatRow.name).where(HeartbeatRow.role == "worker", _ALIVE)


def any_sandbox() -> Exists:
    return exists().where(HeartbeatRow.sandboxed, _ALIVE)


def any_gateway() -> Exists:
    return exists().where(HeartbeatRow.role == "gateway", _ALIVE)
