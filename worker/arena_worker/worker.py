"""`python -m arena_worker.worker`: what `arena worker` runs."""

import argparse
import os
import sys
import warnings

from celery.exceptions import SecurityWarning

from arena.operations.heartbeat import heartbeat
from arena.operations.sandboxing import sandbox_from, sandbox_problem
from arena.settings import load_settings
from arena.store.database import Store
from arena.store.heartbeats import Service


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--quiet", action="store_true")
    level = "WARNING" if parser.parse_args().quiet else "INFO"
    settings = load_settings()
    sandbox = sandbox_from(settings)
    if problem := sandbox_problem(sandbox):
        print(
            f"WARNING: there is no sandbox, so only the organiser's own bots run, unconfined. To fix it, {problem}",
            file=sys.stderr,
        )
    offer = {"packages": sandbox.toolkit.packages, "toolchains": sandbox.toolkit.toolchains, "sandbox_problem": problem}
    service = Service(settings.service_name, "worker", settings.workers, sandboxed=not problem, details=offer)
    # The pool's processes read their settings anew.
    os.environ.update(ARENA_SERVICE_NAME=settings.service_name, ARENA_SANDBOX_PROBLEM=problem or "")
    from arena_worker.tasks import app

    # Celery warns root about pickled messages, and this app accepts only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    with heartbeat(Store.open(settings), service):
        app.worker_main(
            [
                "--quiet",
                "worker",
                f"--hostname=arena@{settings.service_name}",
                f"--concurrency={settings.workers}",
                f"--loglevel={level}",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )


if __name__ == "__main__":
    main()
