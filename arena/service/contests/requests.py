"""What requests about a contest, its members and its teams may hold."""

from typing import Annotated

from pydantic import Field

from arena.service.requests import TYPED, Omitted, RequestModel, Seats, TypedText

MAX_TEAM_SIZE = 20

_TeamSize = Annotated[int, Field(ge=1, le=MAX_TEAM_SIZE), TYPED]


class ContestChange(RequestModel):
    """What is left out stays as it is."""

    title: str | Omitted = None
    text: str | Omitted = Field(default=None, description="Its front page, in Markdown.")
    public: bool | Omitted = Field(default=None, description="A new contest is members-only.")
    self_enrol: bool | Omitted = Field(default=None, description="Whether any account that can see it may enter.")
    team_size: _TeamSize | Omitted = Field(default=None, description="The largest team that contestants may form.")
    rules: str | Omitted = Field(
        default=None, description="duel, classic or any. Uploads enter only this game, and its ladder is switched on."
    )
    players: Seats | Omitted = Field(default=None, description="The seats of that game. Default: 2.")
    archived: bool | Omitted = None
    review: bool | Omitted = Field(default=None, description="Whether the arena reviews its games.")
    lessons: bool | Omitted = Field(default=None, description="Whether its workshop shows the steps' lessons.")


class NewContest(ContestChange):
    slug: str


class NewNotice(RequestModel):
    text: str = Field(description="In Markdown.")


class EnrolmentOptions(RequestModel):
    dry_run: bool = Field(default=False, description="Only says what it would do, and whose marks would change.")
    since: TypedText | None = Field(
        default=None, description="From when they count as members of these teams, as YYYY-MM-DD HH:MM. Default: now."
    )
    timezone: TypedText = "UTC"


class MemberChange(EnrolmentOptions):
    name: str | Omitted = Field(default=None, description="The real name, which only staff see.")
    team: str | Omitted = Field(default=None, description="Empty for a team of one.")
    email: str | Omitted = None
    external_id: str | Omitted = Field(default=None, description="The institution's ID.")
    role: str | Omitted = Field(default=None, description="owner, assistant or contestant.")


class ImportOptions(EnrolmentOptions):
    encoding: str | None = Field(default=None, description="Of a CSV file. Default: UTF-8.")
    columns: list[str] = Field(default=[], description="Each is HEADING=MEANING, and is remembered for the contest.")
    remove_missing: bool = Field(default=False, description="Removes the contestants who are not listed.")
    new_links: bool = Field(default=False, description="For listed accounts that have no password yet.")
    existing: bool = Field(
        default=False, description="Confirms that accounts which people registered themselves are those in the list."
    )


class NewTeam(RequestModel):
    name: str


class JoinCode(RequestModel):
    code: str
