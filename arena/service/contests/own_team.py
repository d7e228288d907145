"""What people do for themselves: entering a contest, and forming, joining and leaving a team."""

from dataclasses import dataclass, field, replace

from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.reasons import Reason
from arena.service.accounts import tokens
from arena.service.contests import moves
from arena.service.permissions import Access, Actor, access_to, require_account
from arena.service.submissions.outlook import what_plays_for
from arena.service.teams import entries, membership
from arena.service.teams.names import TakenNames, checked_team_name, checked_title
from arena.service.teams.renaming import rename_a_team
from arena.store.database import Locked, Store
from arena.store.models import BotRow, MemberRow, TeamRow

CODE_DAYS = 30


@dataclass(frozen=True)
class OwnTeam:
    name: str
    title: str
    members: list[str]
    alone: bool
    """Whether it is the actor's team of one, which nobody can join."""
    may_rename: bool
    entry: str | None
    plans: list[Reason] = field(default_factory=list, kw_only=True)
    """What plays for it in each tournament that is ahead, as things stand. Only `own_team` says."""
    code: str | None = None
    """A join code that has just been made. It is shown only this once."""
    retired: list[str] = field(default_factory=list)
    """The bots that rest from now on, since the actor has just left their team empty."""


def own_team(store: Store, actor: Actor, contest: str) -> OwnTeam | None:
    """Return the actor's team, or None if they are not a member."""
    require_account(actor)
    with store.read() as session:
        access = access_to(session, actor, contest)
        if access.member is None:
            return None
        return replace(
            _report(session, access.member.team), plans=what_plays_for(session, access, access.member.team_id)
        )


def enter_contest(store: Store, actor: Actor, contest: str) -> OwnTeam:
    """Become a contestant, if the contest admits anyone. A first upload does that too."""
    with store.write(exclusive=True) as session:
        return _report(
            session, membership.own_membership(session, access_to(session, actor, contest), on_purpose=True).team
        )


def form_team(store: Store, actor: Actor, contest: str, name: str) -> OwnTeam:
    """Make a team with the actor in it, and a code with which others can join."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        member = _free_to_choose(session, access)
        _require_alone(member)
        stored = TakenNames(session).claim(checked_team_name(name), access.contest.id)
        team = TeamRow(contest_id=access.contest.id, name=stored, title=checked_title(name))
        session.add(team)
        session.flush()
        retired = _move(session, member, team)
        return _report(session, team, _new_code(session, team), retired)


def rename_own_team(store: Store, actor: Actor, contest: str, name: str) -> OwnTeam:
    """Choose the name under which one takes part alone. Class lists go by the names of larger teams, so those stay."""
    with store.write(exclusive=True) as session:
        team = membership.own_membership(session, access_to(session, actor, contest)).team
        if not _may_be_renamed(team):
            raise ForbiddenError("only staff can rename the team {team}", team=team.name)
        new = TakenNames(session, but=team).claim(checked_team_name(name), team.contest_id)
        rename_a_team(session, team, new, lead_on=False, title=checked_title(name))
        return _report(session, team)


def new_join_code(store: Store, actor: Actor, contest: str) -> OwnTeam:
    """Make a code for the actor's team, in place of any earlier one."""
    with store.write(exclusive=True) as session:
        team = _free_to_choose(session, access_to(session, actor, contest)).team
        if team.account_id:
            raise InputError("nobody can join a team of one: form a team with a name of its own first")
        return _report(session, team, _new_code(session, team))


def join_team(store: Store, actor: Actor, contest: str, code: str) -> OwnTeam:
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        member, token = _free_to_choose(session, access), tokens.find(session, "team", code)
        team = session.get(TeamRow, token.team_id) if token else None
        if team is None or team.contest_id != access.contest.id:
            raise NotFoundError("no team of this contest has that join code: ask the team for a new one")
        if team is member.team:
            return _report(session, team)
        _require_alone(member)
        if len(membership.members_of_team(session, team.id)) >= access.contest.team_size:
            raise ForbiddenError(
                "the team {team} is full: a team has up to {team_size} members",
                team=team.name,
                team_size=access.contest.team_size,
            )
        return _report(session, team, retired=_move(session, member, team))


def leave_team(store: Store, actor: Actor, contest: str) -> OwnTeam:
    """Go back to one's team of one. The team keeps its bots."""
    with store.write(exclusive=True) as session:
        member = _free_to_choose(session, access_to(session, actor, contest))
        alone = membership.team_of_one(session, member.contest_id, member.account)
        return _report(session, alone, retired=[] if alone is member.team else _move(session, member, alone))


def _free_to_choose(session: Locked, access: Access) -> MemberRow:
    member = membership.own_membership(session, access)
    if access.contest.team_size < 2:
        raise ForbiddenError("in this contest, only its staff form and change teams")
    return member


def _may_be_renamed(team: TeamRow) -> bool:
    return team.account is not None and not team.account.chose_its_name


def _require_alone(member: MemberRow) -> None:
    if member.team.account_id is None:
        raise InputError("you are in the team {name}: leave that first", name=member.team.name)


def _move(session: Locked, member: MemberRow, team: TeamRow) -> list[str]:
    left = member.team
    moves.move(session, member, team)
    return [] if left.has_members else [bot.name for bot in moves.bots_that_would_rest(session, [left.id])]


def _new_code(session: Session, team: TeamRow) -> str:
    tokens.revoke(session, team_id=team.id)
    return tokens.issue(session, "team", seconds=CODE_DAYS * 86400, team_id=team.id)


def _report(session: Session, team: TeamRow, code: str | None = None, retired: list[str] | None = None) -> OwnTeam:
    entry_id = entries.present_bot_id(session, team.id)
    return OwnTeam(
        name=team.name,
        title=team.shown_name,
        members=[member.account.name for member in membership.members_of_team(session, team.id)],
        alone=team.account_id is not None,
        may_rename=_may_be_renamed(team),
        entry=session.get_one(BotRow, entry_id).name if entry_id else None,
        code=code,
        retired=retired or [],
    )
