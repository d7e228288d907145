"""`arena migrate`."""


def migrate() -> None:
    """Bring the database up to date with this version, as each service also does."""
    from arena.cli.arena_store import open_arena
    from arena.store.schema import revisions

    with open_arena(needs_broker=False) as (_, store):
        print(f"The database {store} has the schema {revisions()[-1]}.")
