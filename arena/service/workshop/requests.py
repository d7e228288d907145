"""What requests from the workshop may hold."""

from typing import Annotated

from pydantic import Field

from arena.errors import InputError
from arena.lab.starters import Language
from arena.service.requests import LARGEST_ID, TYPED, Id, Omitted, RequestModel, Seats

MAX_SOURCE_BYTES = 256 << 10
MAX_DEALS = 100

_Index = Annotated[int, Field(ge=0, le=LARGEST_ID), TYPED]


class EditorText(RequestModel):
    source: str = Field(description="The bot's main file.")
    language: Language = "python"

    def encoded(self) -> bytes:
        """Return the source as a file. Raises InputError if it is too large or no valid text."""
        try:
            data = self.source.encode()
        except UnicodeError as error:
            line = self.source.count("\n", 0, error.args[2]) + 1
            raise InputError("line {line} has a broken character: type it again", line=line) from None
        if len(data) > MAX_SOURCE_BYTES:
            raise InputError(
                "the text is over the workshop's limit of {limit} KiB: upload it as a file",
                limit=MAX_SOURCE_BYTES >> 10,
            )
        return data


class DraftChange(EditorText):
    draft: Id | None = None
    revision: Id | None = None
    """The revision of that draft which the text was made from."""
    window: Annotated[str, Field(pattern="^[0-9a-z]{1,40}$")] | None = None
    edits: _Index = 0
    """The window in which the text was typed, and how many edits it has made. They put one window's saves in order."""


class Submission(EditorText):
    name: str


class _InAGame(EditorText):
    rules: str | None = Field(default=None, description="classic or duel. Default: the contest's game, or the Duel.")
    players: Seats | Omitted = None


class NewTrial(_InAGame):
    opponent: str = Field(default="greedy", description="A step, a house bot, or an uploaded bot as OWNER/NAME.")
    deals: Annotated[int, Field(ge=1, le=MAX_DEALS), TYPED] | Omitted = Field(
        default=None, description="Each is played from every seat. Default: enough for 20 games."
    )


class StepAttempt(_InAGame):
    opponent: str


class NewComparison(_InAGame):
    name: str
    """The team's bot whose active version is the opponent."""


class Question(EditorText):
    """It is about a game of a trial, or about a stored game."""

    move: _Index
    trial: Id | None = None
    game: _Index = 0
    table: Id | None = None
    deal: _Index = 0
    rotation: _Index = 0
