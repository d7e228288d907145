"""Opening the arena that the settings name."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arena.service.admin.automatic_backups import back_up_before_migrating
from arena.service.admin.preflight import arena_exists, check_arena_exists, check_broker
from arena.service.permissions import OPERATOR, Actor
from arena.settings import Settings, load_settings
from arena.store.database import Store


@contextmanager
def open_arena(
    *, needs_broker: bool = True, must_exist: bool = False, dry_run: bool = False
) -> Iterator[tuple[Settings, Store]]:
    """Yield the settings and the store. Where there is no arena yet, a `dry_run` gets one that is thrown away."""
    settings = load_settings()
    if must_exist:
        check_arena_exists(settings)
    if needs_broker and not dry_run:
        check_broker(settings)
    with ExitStack() as stack:
        opened = settings
        if dry_run and not arena_exists(settings):
            opened = settings.model_copy(update={"data": Path(stack.enter_context(tempfile.TemporaryDirectory()))})
        with closing(Store.open(opened, back_up_before_migrating)) as store, store.explaining("use"):
            yield settings, store


@contextmanager
def as_operator() -> Iterator[tuple[Store, Actor]]:
    """Yield the first two arguments of a use case, for a command that needs nothing but an existing database."""
    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        yield store, OPERATOR
