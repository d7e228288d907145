"""`arena restore`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer


def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")]) -> None:
    """Load a backup into an empty arena, on SQLite or PostgreSQL."""
    from arena.service.admin.backup import restore_from
    from arena.settings import load_settings
    from arena.store.database import Store

    with closing(Store(load_settings())) as store:
        contents, paused = restore_from(store, file)
    print(f"Restored {contents} into {store}.")
    for number in paused:
        print(
            f"Tournament {number} is paused. Unless its seed has been published since: arena organise resume {number}"
        )
