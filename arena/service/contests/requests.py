"""What requests about a contest, its members and its teams may hold."""

from typing import Annotated

from pydantic import Field

from arena.service.contests.enrolment import ImportOptions
from arena.service.contests.settings import MAX_TEAM_SIZE, ContestChanges
from arena.service.requests import TYPED, Omitted, RequestModel

_TeamSize = Annotated[int, Field(ge=1, le=MAX_TEAM_SIZE), TYPED]


class ContestChange(RequestModel):
    """What is left out stays as it is."""

    title: str | Omitted = None
    text: str | Omitted = Field(default=None, description="Its front page, in Markdown.")
    public: bool | Omitted = Field(default=None, description="A new contest is members-only.")
    self_enrol: bool | Omitted = Field(default=None, description="Whether any account that can see it may enter.")
    team_size: _TeamSize | Omitted = Field(default=None, description="The largest team that contestants may form.")
    archived: bool | Omitted = None
    review: bool | Omitted = Field(default=None, description="Whether the arena reviews its games.")

    def changes(self) -> ContestChanges:
        return ContestChanges(**self.model_dump(exclude={"slug"}))


class NewContest(ContestChange):
    slug: str


class NewNotice(RequestModel):
    text: str = Field(description="In Markdown.")


class MemberChange(RequestModel):
    name: str | Omitted = Field(default=None, description="The real name, which only staff see.")
    team: str | Omitted = Field(default=None, description="Empty for a team of one.")
    role: str | Omitted = Field(default=None, description="owner, assistant or contestant.")


class ImportChoices(RequestModel):
    encoding: str | None = Field(default=None, description="Of a CSV file. Default: UTF-8.")
    dry_run: bool = False
    remove_missing: bool = Field(default=False, description="Removes the contestants who are not listed.")
    new_links: bool = Field(default=False, description="For listed accounts that have no password yet.")

    def options(self, previewed: str | None = None) -> ImportOptions:
        return ImportOptions(**self.model_dump(exclude={"encoding", "file"}), previewed=previewed)


class NewTeam(RequestModel):
    name: str


class JoinCode(RequestModel):
    code: str
