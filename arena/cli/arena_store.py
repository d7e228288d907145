"""Opening the arena that the settings name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from sqlalchemy.exc import OperationalError

from arena.errors import ArenaError, InputError
from arena.operations.preflight import check_broker
from arena.settings import Settings, load_settings
from arena.store.database import SQLITE_FILE, Store, cause_of


@contextmanager
def open_arena(*, needs_broker: bool = True, must_exist: bool = False) -> Iterator[tuple[Settings, Store]]:
    settings = load_settings()
    if must_exist and not (settings.database_url or (settings.data.expanduser() / SQLITE_FILE).exists()):
        raise InputError(
            f"there is no arena in {settings.data.absolute()}: run this in the folder of `arena up`, or set ARENA_DATA"
        )
    if needs_broker:
        check_broker(settings)
    with closing(Store.open(settings)) as store:
        try:
            yield settings, store
        except OperationalError as error:
            raise ArenaError(f"the database {store.url} failed: {cause_of(error)}") from None
