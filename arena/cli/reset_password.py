"""`arena reset-password`."""

from typing import Annotated

import typer

from arena.cli.service import dashboard_address


def reset_password(name: Annotated[str, typer.Argument(metavar="ACCOUNT")]) -> None:
    """Print a link that sets a new password, for a locked-out organiser."""
    from arena.cli.arena_store import open_arena
    from arena.operations.accounts import reset_token

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        print(f"{dashboard_address(settings)}/reset/{reset_token(store, name)}")
