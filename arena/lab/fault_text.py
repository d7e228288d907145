"""A fault in words, for the bot's author."""

from arena.game.records import Fault


def spell_fault(fault: Fault) -> str:
    """The end of a sentence about the game. A traceback gets lines of its own."""
    cause = f"it raised an error.\n{fault.reason}" if fault.kind == "error" else f"{fault.reason}."
    return f"at move {fault.move}: {cause}"
