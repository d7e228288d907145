"""The worker's one task. Each pool process imports this module, and opens the store for itself."""

from functools import cache

from arena.operations.play_stored_match import Worker, play_stored_match
from arena.operations.sandboxing import sandbox_from
from arena.settings import load_settings
from arena.store.database import Store
from arena_worker.app import PLAY_MATCH, make_app

settings = load_settings()
app = make_app(settings)
app.conf.imports = [__name__]


@cache
def _worker() -> Worker:
    return Worker(settings, Store(settings), None if settings.sandbox_problem else sandbox_from(settings))


@app.task(name=PLAY_MATCH)
def play_match(match_id: int) -> None:
    play_stored_match(_worker(), match_id)
