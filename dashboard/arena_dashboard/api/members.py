"""A contest's members, its class list, and one's own team."""

from typing import Any

from apiflask import APIBlueprint
from apiflask.fields import UploadFile
from pydantic import Field

from arena.errors import NotFoundError
from arena.service.contests import enrolment, members, own_team
from arena.service.contests.enrolment import ImportReport, import_class_list
from arena.service.contests.requests import ImportOptions, JoinCode, MemberChange, NewTeam
from arena.service.marks.sheet import own_marks
from arena.service.moderation import renaming
from arena_dashboard.api import answers
from arena_dashboard.api.publishing import Answer
from arena_dashboard.context import contest, store
from arena_dashboard.links import password_links
from arena_dashboard.rate_limits import NEW_TEAMS, limited
from arena_dashboard.security import api_account, bearer

blueprint = APIBlueprint("members_api", __name__, tag="Members and teams", url_prefix="/api/v1/contests/<contest>")


class ClassList(ImportOptions):
    file: UploadFile = Field(description="CSV or .xlsx.")


@blueprint.get("/members")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Members)
def list_members() -> Any:
    """All the members, with their real names. For staff."""
    return {"members": members.members(store(), api_account(), contest())}


@blueprint.put("/members/<name>")
@blueprint.auth_required(bearer)
@blueprint.input(MemberChange, arg_name="body")
@blueprint.output(answers.Import)
def set_member(name: str, body: MemberChange) -> Any:
    """Add or change one member, and make the account if there is none. For owners."""
    return _with_links(enrolment.set_member(store(), api_account(), contest(), name, body))


@blueprint.get("/members/<name>/removal")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Removal)
def preview_removal(name: str) -> Any:
    """What taking an account out of the contest would do. For owners."""
    return members.remove_member(store(), api_account(), contest(), name, dry_run=True)


@blueprint.delete("/members/<name>")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def remove_member(name: str) -> str:
    """Take an account out of the contest. For owners."""
    members.remove_member(store(), api_account(), contest(), name)
    return ""


@blueprint.post("/import")
@blueprint.auth_required(bearer)
@blueprint.input(ClassList, location="files", arg_name="upload")
@blueprint.output(answers.Import)
def import_list(upload: ClassList) -> Any:
    """Import a class list, wholly or not at all. For owners."""
    data = upload.file.read()
    return _with_links(import_class_list(store(), api_account(), contest(), data, upload))


@blueprint.post("/hide-accounts")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def hide_accounts() -> str:
    """Give neutral names to the teams that show an account from a class list. For staff."""
    renaming.hide_accounts(store(), api_account(), contest())
    return ""


@blueprint.get("/team")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Team)
def team() -> Any:
    """Your team, and your result in each milestone."""
    if (found := own_team.own_team(store(), api_account(), contest())) is None:
        raise NotFoundError("you are not a member of this contest")
    return _with_marks(found)


@blueprint.post("/enter")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Team)
def enter() -> Any:
    """Become a contestant, if the contest admits anyone."""
    return _with_marks(own_team.enter_contest(store(), api_account(), contest()))


@blueprint.post("/team")
@limited(NEW_TEAMS)
@blueprint.auth_required(bearer)
@blueprint.input(NewTeam, arg_name="body")
@blueprint.output(answers.Team, 201)
def form_team(body: NewTeam) -> Any:
    """Form a team, and get its join code."""
    return _with_marks(own_team.form_team(store(), api_account(), contest(), body.name))


@blueprint.patch("/team")
@limited(NEW_TEAMS)
@blueprint.auth_required(bearer)
@blueprint.input(NewTeam, arg_name="body")
@blueprint.output(answers.Team)
def rename_team(body: NewTeam) -> Any:
    """Change the neutral name under which you take part alone."""
    return _with_marks(own_team.rename_own_team(store(), api_account(), contest(), body.name))


@blueprint.post("/team/code")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Team)
def new_code() -> Any:
    """Get a new join code for your team, in place of the old one."""
    return _with_marks(own_team.new_join_code(store(), api_account(), contest()))


@blueprint.post("/team/join")
@blueprint.auth_required(bearer)
@blueprint.input(JoinCode, arg_name="body")
@blueprint.output(answers.Team)
def join_team(body: JoinCode) -> Any:
    """Join the team that has this code."""
    return _with_marks(own_team.join_team(store(), api_account(), contest(), body.code))


@blueprint.post("/team/leave")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Team)
def leave_team() -> Any:
    """Leave your team, which keeps its bots."""
    return _with_marks(own_team.leave_team(store(), api_account(), contest()))


def _with_links(report: ImportReport) -> Answer:
    return answers.Import.of(report, links=password_links(report.links))


def _with_marks(found: own_team.OwnTeam) -> Answer:
    results = own_marks(store(), api_account(), contest())
    return answers.Team.of(found, marks=[{"milestone": milestone, "result": result} for milestone, result in results])
