"""Opening the arena that the settings name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from arena.operations.preflight import check_arena_exists, check_broker
from arena.settings import Settings, load_settings
from arena.store.database import Store


@contextmanager
def open_arena(*, needs_broker: bool = True, must_exist: bool = False) -> Iterator[tuple[Settings, Store]]:
    settings = load_settings()
    if must_exist:
        check_arena_exists(settings)
    if needs_broker:
        check_broker(settings)
    with closing(Store.open(settings)) as store, store.explaining("use"):
        yield settings, store
