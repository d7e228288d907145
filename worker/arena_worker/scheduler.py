"""`python -m arena_worker.scheduler`: the scheduler, connected to Celery's broker. `arena scheduler` runs this."""

import argparse
import signal
from collections.abc import Callable
from contextlib import suppress

from arena.startup import quick_imports

with quick_imports():
    from arena.service.admin.logs import start_logging
    from arena.service.scheduler.loop import run_scheduler
    from arena.settings import load_settings
    from arena.store.database import Store
    from arena_worker.broker import Broker


def _stop_between_rounds() -> Callable[[], bool]:
    """Return a function that says whether a signal to stop has come. Only a second one interrupts a round.

    A library can turn an interrupt into an error of its own, and the scheduler rides out errors.
    """
    came: list[int] = []

    def note(number: int, _: object) -> None:
        came.append(number)
        if len(came) > 1:
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, note)
    return lambda: bool(came)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--tournament", type=int)
    settings = load_settings()
    start_logging(settings, "scheduler")
    store, broker = Store.open(settings), Broker(settings)
    run_scheduler(store, settings.service_name, broker.send, parser.parse_args().tournament, _stop_between_rounds())


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        main()
