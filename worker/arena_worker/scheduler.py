"""`python -m arena_worker.scheduler`: the scheduler, connected to Celery's broker. `arena scheduler` runs this."""

import argparse
import signal
from contextlib import suppress

from arena.startup import quick_imports

with quick_imports():
    from arena.service.admin.logs import start_logging
    from arena.service.scheduler.loop import run_scheduler
    from arena.settings import load_settings
    from arena.store.database import Store
    from arena_worker.broker import Broker


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tournament", type=int)
    settings = load_settings()
    start_logging(settings, "scheduler")
    run_scheduler(Store.open(settings), settings.service_name, Broker(settings).send, parser.parse_args().tournament)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
