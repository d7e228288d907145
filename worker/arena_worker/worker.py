"""`python -m arena_worker.worker`: what `arena worker` runs."""

import logging
import os
import sys
import warnings

from arena.startup import quick_imports

with quick_imports():
    from celery.exceptions import SecurityWarning

    from arena.hosting.sandbox.setup import choose_sandbox
    from arena.hosting.scratch import claim_temp_folder
    from arena.service.admin.logs import start_logging
    from arena.service.admin.open_files import raise_open_file_limit
    from arena.service.games.cannot_run import try_them_again
    from arena.service.jobs.heartbeats import Service, heartbeat
    from arena.service.jobs.held_lease import Worker
    from arena.service.jobs.worker_memory import machine_of_this_worker, memory_for_each_slot
    from arena.settings import load_settings
    from arena.store.database import Store
    from arena_worker.quick_lane import quick_lane
    from arena_worker.trial_lanes import trial_lanes

_log = logging.getLogger(__name__)


def main() -> None:
    settings = load_settings()
    start_logging(settings, "worker")
    claim_temp_folder()
    raise_open_file_limit()  # Each bot of a heat takes a dozen.
    sandbox, problem = choose_sandbox(settings)
    if problem:
        _log.warning("there is no sandbox, so only the organiser's own bots run, unconfined. To fix it, %s", problem)
    offer = {
        "packages": sandbox.toolkit.packages,
        "toolchains": sandbox.toolkit.toolchains,
        "heat_mib": memory_for_each_slot(settings.workers),
        **machine_of_this_worker(),
        "quick_lanes": 1,
        "sandbox": sandbox.name,
        "sandbox_problem": problem.as_json() if problem else None,
    }
    service = Service(settings.service_name, "worker", settings.workers, sandboxed=not problem, details=offer)
    # The pool's processes read their settings anew.
    os.environ.update(
        ARENA_SERVICE_NAME=settings.service_name,
        ARENA_SANDBOX=sandbox.name,
        ARENA_SANDBOX_PROBLEM=problem.code.name if problem else "",
    )
    from arena_worker.tasks import app

    # Celery warns root about pickled messages, and this app accepts only JSON.
    warnings.simplefilter("ignore", SecurityWarning)
    options = [f"--hostname=arena@{settings.service_name}", f"--concurrency={settings.workers}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    try_them_again(store := Store.open(settings))
    worker = Worker(settings, store, None if problem else sandbox)
    # The lanes share this interpreter, and a trial needs it hundreds of times for a moment.
    sys.setswitchinterval(0.001)
    try:
        with heartbeat(store, service), quick_lane(worker), trial_lanes(worker):
            _log.info("the worker plays %d at a time", settings.workers)
            # On SIGTERM it takes no more jobs, and returns when those under way are stored.
            app.worker_main(["--quiet", "worker", *options, *alone])
    finally:
        _log.info("the worker has stopped")


if __name__ == "__main__":
    main()
