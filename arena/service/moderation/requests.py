"""What requests to suspend, bar or rename may hold."""

from pydantic import Field

from arena.service.requests import RequestModel


class WithReason(RequestModel):
    reason: str = Field(description="Those whom it concerns are told.")


class Renaming(RequestModel):
    name: str
    lead_on: bool = Field(default=False, description="Whether old addresses lead on. The old name stays taken.")
