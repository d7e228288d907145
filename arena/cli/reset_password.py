"""`arena reset-password`."""

from typing import Annotated

import typer

from arena.cli.service import print_link


def reset_password(name: Annotated[str, typer.Argument(metavar="ACCOUNT")]) -> None:
    """Print a link that sets a new password, for a locked-out organiser."""
    from arena.cli.arena_store import open_arena
    from arena.service.accounts.logins import reset_token

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        token = reset_token(store, name)
    print_link(settings, f"/reset/{token}")
