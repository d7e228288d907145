"""Running the worker, the scheduler, the gateway and the dashboard as child processes."""

import logging
import os
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from types import TracebackType

from sqlalchemy.exc import OperationalError

from arena.errors import ArenaError
from arena.hosting.kept_process import KeptProcess, Streams
from arena.hosting.scratch import private_folder
from arena.service.jobs import heartbeats, leases
from arena.settings import Settings, new_service_name
from arena.store.database import Store, cause_of

_log = logging.getLogger(__name__)

_MAX_RESTARTS_A_MINUTE = 3


@dataclass
class _Child:
    arguments: Sequence[str]
    pass_fds: Sequence[int] = ()
    name: str = ""
    process: KeptProcess | None = None
    restarts: list[float] = field(default_factory=list)


class ServiceProcesses:
    """The services that this process has started. They end with the `with` block, or with this process if that dies.

    They are simply killed, which is safe because a job that is cut off is run again.
    """

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._services: dict[str, _Child] = {}

    def __enter__(self) -> "ServiceProcesses":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        with ExitStack() as stack:
            for service in self._services.values():
                stack.callback(self._clear_up_after, service)
            # The worker was started first and goes first, or it would see the gateway fail.
            for service in reversed(self._services.values()):
                if service.process:
                    stack.callback(service.process.kill)

    def start_worker(self) -> None:
        self._add("worker", _Child(["arena_worker.worker"]))

    def start_scheduler(self, only_tournament: int | None = None) -> None:
        only = [] if only_tournament is None else ["--tournament", str(only_tournament)]
        self._add("scheduler", _Child(["arena_worker.scheduler", *only]))

    def start_gateway(self, host: str, port: int) -> None:
        self._add("gateway", _Child(["arena.gateway", host, str(port)]))

    def start_dashboard(self, listener: socket.socket) -> None:
        self._add("dashboard", _Child(["arena_dashboard", str(listener.fileno())], [listener.fileno()]))

    def restart_the_dead(self) -> None:
        """Start again each service that has ended. Raises ArenaError if one keeps dying."""
        for role, service in self._services.items():
            if service.process and (ending := service.process.ending()):
                now = time.monotonic()
                service.restarts = [*(then for then in service.restarts if then > now - 60), now]
                if len(service.restarts) > _MAX_RESTARTS_A_MINUTE:
                    raise ArenaError(f"the {role} keeps stopping; the last time it {ending}")
                _log.warning("the %s %s, and is being restarted", role, ending)
                service.process.kill()
                self._spawn(service)

    def _add(self, role: str, service: _Child) -> None:
        if role not in self._services:
            self._services[role] = service
            self._spawn(service)

    def _spawn(self, service: _Child) -> None:
        # It runs in an empty folder, so that no bot file in the user's folder can shadow a module.
        folder, service.name = private_folder(), new_service_name()
        env = {
            "ARENA_LOG_LEVEL": "warning",
            **os.environ,
            **self._settings.as_absolute_paths(),
            "ARENA_SERVICE_NAME": service.name,
            "TMPDIR": str(folder),
        }
        command = [sys.executable, "-m", *service.arguments]
        service.process = KeptProcess(command, folder, env, folder, Streams(stdout=2, stderr=2), service.pass_fds)

    def _clear_up_after(self, service: _Child) -> None:
        try:
            with self._store.write() as session:
                leases.release_all(session, service.name)
                heartbeats.forget(session, service.name)
        except OperationalError as error:
            _log.warning("its leases are left to expire: %s", cause_of(error))
