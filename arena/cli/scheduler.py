"""`arena scheduler`."""

from arena.cli.service import become


def scheduler() -> None:
    """Run only the scheduler, which plans matches and fits ratings."""
    from arena.cli.arena_store import open_arena

    with open_arena():
        pass
    become("arena_worker.scheduler")
