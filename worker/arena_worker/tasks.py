"""The worker's one task. Each pool process imports this module, and opens the store for itself."""

from functools import cache

from billiard.util import get_logger
from celery import signals

from arena.hosting.scratch import claim_temp_folder
from arena.operations.logs import start_logging
from arena.operations.play_stored_match import play_stored_match
from arena.operations.sandboxing import sandbox_from
from arena.operations.tenure import Worker
from arena.settings import load_settings
from arena.store.database import Store
from arena_worker.app import PLAY_MATCH, make_app

settings = load_settings()
app = make_app(settings)
app.conf.imports = [__name__]


@signals.setup_logging.connect
def _log_our_way(**_: object) -> None:
    start_logging(settings, "worker")
    get_logger().propagate = True  # The pool would otherwise write bare lines.


@cache
def _worker() -> Worker:
    claim_temp_folder()
    return Worker(settings, Store(settings), None if settings.sandbox_problem else sandbox_from(settings))


@app.task(name=PLAY_MATCH)
def play_match(match_id: int) -> None:
    play_stored_match(_worker(), match_id)
