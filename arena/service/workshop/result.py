"""What came of a trial."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from arena.lab.trials.asking import Reply
from arena.lab.trials.faults import MarkedLine
from arena.rating.sequential import Conclusion, Difference


class TrialResult(BaseModel):
    """It is stored as JSON. The fault's message is a reason, and has a column of its own."""

    model_config = ConfigDict(defer_build=True)

    games: int = 0
    wins: int = 0
    """The games in which the bot came first by itself."""
    opponents_forfeits: int = 0
    watchable: list[bool] = []
    """For each finished game that is kept, whether it was won. A game with a fault is kept after those."""
    output_was_cut: bool = False
    habits: list[dict[str, Any]] = []
    """The costliest, as a review reports them."""
    conclusion: Conclusion | None = None
    difference: Difference | None = None
    identical: bool = False
    step_won: bool = False
    reply: Reply | None = None
    fault_line: int | None = None
    fault_move: int | None = None
    fault_details: str = ""
    other_faulty_lines: list[MarkedLine] = []
