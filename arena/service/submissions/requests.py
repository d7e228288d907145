"""What requests to submit or change a bot may hold."""

from pydantic import Field

from arena.competition.bot_kind import BotKind
from arena.service.requests import Id, RequestModel, Seats


class EnteredChoices(RequestModel):
    """The games that a bot enters. What is left out stays as it is."""

    rules: list[str] | None = None
    players: list[Seats] | None = None


class NewVersion(EnteredChoices):
    name: str | None = None
    kind: BotKind | None = Field(default=None, description="For staff. A staff bot never places.")
    message: str | None = Field(default=None, description="What is new in it. Only its team and the staff see that.")
    if_changed: bool = Field(default=False, description="Makes no version if the latest one is the same.")


class NewRemoteBot(EnteredChoices):
    name: str


class BotChange(EnteredChoices):
    active_version: Id | None = None
    retired: bool | None = None
    unbench: bool = Field(default=False, description="Puts it back on the ladders that have benched it.")
    entry: bool | None = Field(default=None, description="Names it as its team's entry, or takes that back.")
    kind: BotKind | None = Field(default=None, description="For staff. It cannot become secret.")
