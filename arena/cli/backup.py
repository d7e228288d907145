"""`arena backup`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write, or - for standard output.")],
) -> None:
    """Save the whole arena, even while it runs."""
    from arena.service.admin.backup import back_up
    from arena.service.admin.preflight import check_arena_exists
    from arena.settings import load_settings
    from arena.store.database import Store

    settings = load_settings()
    check_arena_exists(settings)
    # Not migrated, so that a new version can save an old database before it is upgraded.
    with closing(Store(settings)) as store:
        contents = back_up(store, file)
    print(f"Saved {contents}. The backup holds secrets, so keep it private.", file=sys.stderr)
