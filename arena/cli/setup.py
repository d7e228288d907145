"""`arena setup`."""

from arena.cli.service import print_link
from arena.errors import ArenaError


def setup() -> None:
    """Print the one-time link that makes the arena's organiser."""
    from arena.cli.arena_store import open_arena
    from arena.service.accounts.logins import setup_token

    with open_arena(needs_broker=False, must_exist=True) as (settings, store):
        token = setup_token(store)
    if token is None:
        raise ArenaError("this arena has an organiser. For a lost password: arena reset-password ACCOUNT")
    print_link(settings, f"/setup/{token}")
