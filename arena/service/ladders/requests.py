"""What a request to switch a ladder may hold."""

from typing import Annotated

from pydantic import Field

from arena.competition.ladder import TARGETS
from arena.service.requests import TYPED, PoolChoice


class LadderChange(PoolChoice):
    target: Annotated[int, Field(ge=TARGETS[0], le=TARGETS[-1]), TYPED] | None = Field(
        description="In Elo. null switches it off."
    )
