"""`arena reset-password`."""

from typing import Annotated

import typer

from arena.cli import options as o


def reset_password(name: Annotated[str, typer.Argument(metavar="ACCOUNT")]) -> None:
    """Print a link that sets a new password, for a locked-out organiser."""
    from arena.cli.arena_store import open_arena
    from arena.operations.accounts import reset_token

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        address = settings.public_url or f"http://{o.DEFAULT_HOST}:{o.DEFAULT_PORT}"
        print(f"{address.rstrip('/')}/reset/{reset_token(store, name)}")
