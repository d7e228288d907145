"""What requests for a challenge, or about a tournament that exists, may hold. Its terms are in `choices.py`."""

from typing import Annotated

from pydantic import Field

from arena.competition.audience import Audience
from arena.competition.terms import DEFAULT_DEALS, MAX_FINALISTS, MAX_POINTS
from arena.service.requests import TYPED, GameChoice, RequestModel
from arena.service.tournaments.challenge import MAX_CHALLENGE_DEALS

_Rounds = Annotated[int, Field(ge=1, le=(MAX_FINALISTS - 1).bit_length()), TYPED]


class NewChallenge(GameChoice):
    bot: str = Field(description="One's own, as OWNER/NAME.")
    opponent: str = Field(description="A house bot, or OWNER/NAME.")
    deals: Annotated[int, Field(ge=1, le=MAX_CHALLENGE_DEALS), TYPED] = DEFAULT_DEALS


class Release(RequestModel):
    audience: Audience
    rounds: _Rounds | None = Field(default=None, description="Only so many rounds of a finished knockout.")


class Extension(RequestModel):
    team: str
    until: str = Field(description="As YYYY-MM-DD HH:MM, in the milestone's time zone.")


class NewDeadline(RequestModel):
    deadline: str = Field(description="As YYYY-MM-DD HH:MM, in the milestone's time zone.")


class Override(RequestModel):
    points: Annotated[float, Field(ge=0, le=MAX_POINTS), TYPED]
    reason: str = Field(description="It is logged, and those whom it concerns are told.")


class Disqualification(RequestModel):
    bot: str
    reason: str
