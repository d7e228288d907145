"""`arena worker`."""

from arena.cli.service import become


def worker() -> None:
    """Run only a worker, which plays ARENA_WORKERS matches at once."""
    from arena.cli.arena_store import open_arena
    from arena.hosting.sandbox.setup import sandbox_from

    with open_arena() as (settings, _):
        sandbox_from(settings)
    become("arena_worker.worker")
