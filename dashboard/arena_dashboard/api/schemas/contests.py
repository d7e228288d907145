"""Contests, their members and their teams."""

from apiflask import Schema
from apiflask.fields import Boolean, File, Float, Integer, List, Nested, String
from marshmallow import EXCLUDE

from arena_dashboard.api.schemas.common import about
from arena_dashboard.api.schemas.tournaments import TeamResult


class ContestChange(Schema):
    title = String()
    text = String(metadata=about("Its front page, in Markdown."))
    public = Boolean(metadata=about("A new contest is members-only."))
    self_enrol = Boolean(metadata=about("Whether any account that can see it may enter."))
    team_size = Integer(strict=True, metadata=about("The largest team that contestants may form themselves."))
    archived = Boolean()
    review = Boolean(metadata=about("Whether the arena reviews its games."))


class NewContest(ContestChange):
    slug = String(required=True)


class Contest(ContestChange):
    slug = String()
    role = String(allow_none=True, metadata=about("Yours: owner, assistant or contestant."))
    team = String(allow_none=True, metadata=about("Yours."))


class Contests(Schema):
    contests = List(Nested(Contest))
    more = Boolean()


class NewNotice(Schema):
    text = String(required=True, metadata=about("In Markdown."))


class Notice(NewNotice):
    id = Integer()
    created_at = Float()


class Notices(Schema):
    notices = List(Nested(Notice))
    more = Boolean()


class StaffAct(Schema):
    at = Float()
    by = String(allow_none=True, metadata=about("null for the operator."))
    code = String(attribute="act.code")
    act = String()


class StaffLog(Schema):
    acts = List(Nested(StaffAct))
    more = Boolean()


class MemberChange(Schema):
    name = String(metadata=about("The real name, which only staff see."))
    team = String(metadata=about("Empty for a team of one."))
    role = String(metadata=about("owner, assistant or contestant."))


class Member(MemberChange):
    account = String()
    has_password = Boolean()
    suspended = Boolean()


class Members(Schema):
    members = List(Nested(Member))


class ClassList(Schema):
    class Meta:
        unknown = EXCLUDE

    file = File(required=True, metadata=about("CSV or .xlsx, with account, name, team and role."))  # type: ignore[no-untyped-call]
    encoding = String(load_default=None, metadata=about("Of a CSV file. Default: UTF-8."))
    dry_run = Boolean(load_default=False)
    remove_missing = Boolean(load_default=False, metadata=about("Removes the contestants who are not listed."))
    new_links = Boolean(load_default=False, metadata=about("For listed accounts that have no password yet."))


class Link(Schema):
    account = String()
    name = String()
    link = String(metadata=about("It sets the password, once. Shown only now."))


class Import(Schema):
    changes = List(String())
    unchanged = Integer()
    not_listed = List(String(), metadata=about("The contestants who are not in the list, and stay."))
    ignored_columns = List(String())
    links = List(Nested(Link))


class Milestone(Schema):
    id = Integer()
    name = String()
    deadline = Float()
    pass_mark = Float()


class MemberMarks(Schema):
    account = String()
    name = String()
    team = String()
    joined_at = Float(metadata=about("For a milestone that was due before then, they have their first team's result."))
    results = List(Nested(TeamResult), metadata=about("In the order of the milestones."))


class Marks(Schema):
    milestones = List(Nested(Milestone))
    members = List(Nested(MemberMarks))


class OwnMark(Schema):
    milestone = Nested(Milestone)
    result = Nested(TeamResult)


class Team(Schema):
    name = String()
    members = List(String())
    alone = Boolean()
    entry = String(allow_none=True)
    code = String(allow_none=True, metadata=about("A new join code. Shown only now."))
    retired = List(String(), metadata=about("The bots of the team that you have just left empty."))
    marks = List(Nested(OwnMark))


class NewTeam(Schema):
    name = String(required=True)


class JoinCode(Schema):
    code = String(required=True)
