"""Who is a member of a contest, and in which team. Every member is in exactly one, if only a team of one."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from arena.errors import ForbiddenError, NotFoundError
from arena.service.permissions import Access, Right, require_account
from arena.service.teams.names import normal_team_name
from arena.store.database import Locked
from arena.store.models import (
    DEFAULT_CONTEST_ID,
    AccountRow,
    BotRow,
    FormerNameRow,
    MemberRole,
    MemberRow,
    TeamChangeRow,
    TeamRow,
    VersionRow,
)
from arena.text import did_you_mean, quote


def enrol(session: Locked, contest_id: int, account: AccountRow, team: TeamRow | None = None) -> MemberRow:
    """Make the account a contestant, in this team or else alone."""
    team = team or team_of_one(session, contest_id, account)
    member = MemberRow(contest_id=contest_id, account=account, role="contestant", team=team, real_name="")
    session.add_all([member, TeamChangeRow(account_id=account.id, team_id=team.id)])
    session.flush()
    return member


def own_membership(session: Locked, access: Access, *, on_purpose: bool = False) -> MemberRow:
    """Return the actor's membership, after enrolling them if the contest admits them. This is for entering things."""
    account = session.get_one(AccountRow, require_account(access.actor).id)
    access.require_not_archived()
    if access.member:
        return access.member
    if not (access.contest.self_enrol or access.may(Right.ORGANISE)):
        raise ForbiddenError(
            "you are not a member of the contest {slug}: ask its staff to add you", slug=access.contest.slug
        )
    home = session.get(MemberRow, (account.home_contest_id or 0, account.id))
    if home and access.contest.id == DEFAULT_CONTEST_ID and not on_purpose:
        # A student who forgets to name the course must not show their name and their coursework to everyone.
        raise ForbiddenError(
            "that would go into the public default contest, and your account is for {slug}: use that contest's "
            "pages, or add --contest {slug}. To enter this one too, run: arena team enter",
            slug=home.contest.slug,
        )
    return enrol(session, access.contest.id, account)


def team_of_one(session: Session, contest_id: int, account: AccountRow) -> TeamRow:
    team = session.scalar(select(TeamRow).filter_by(contest_id=contest_id, account_id=account.id))
    if team is None:
        session.add(team := TeamRow(contest_id=contest_id, name=account.name, account=account))
        session.flush()
    return team


def find_team(session: Session, contest_id: int, typed: str) -> TeamRow | None:
    """Return the team that has this name, or to which it leads on."""
    if not (name := normal_team_name(typed)).isprintable():
        return None
    if team := session.scalar(select(TeamRow).filter_by(contest_id=contest_id, name=name)):
        return team
    former = session.get(FormerNameRow, (contest_id, name))
    return session.get(TeamRow, former.team_id) if former and former.bot_id is None else None


def named_team(session: Session, access: Access, typed: str) -> TeamRow:
    """Return a team for the staff. Raises NotFoundError, which suggests one."""
    if team := find_team(session, access.contest.id, typed):
        return team
    names = session.scalars(
        select(TeamRow.name).where(TeamRow.contest_id == access.contest.id, TeamRow.id.in_(select(MemberRow.team_id)))
    )
    guess = did_you_mean(team_meant_by(session, access, typed.partition("/")[0]), names)
    raise NotFoundError("there is no team called {typed} in this contest{guess}", typed=quote(typed), guess=guess)


def team_meant_by(session: Session, access: Access, typed: str) -> str:
    """Put its team's name in place of an account's, also in ACCOUNT/BOT. Only staff and teammates know that team."""
    account, slash, rest = typed.partition("/")
    if not (name := normal_team_name(account)).isprintable():
        return typed
    members = select(MemberRow).join(MemberRow.account).where(MemberRow.contest_id == access.contest.id)
    member = session.scalar(members.where(AccountRow.name == name))
    return f"{member.team.name}{slash}{rest}" if member and access.may(Right.READ_BOT, member.team_id) else typed


def role_of(member: MemberRow) -> MemberRole:
    return "owner" if member.account.organiser else member.role


def all_members(session: Session, contest_id: int) -> list[MemberRow]:
    """Return a contest's members with their accounts and teams, in the order of their accounts' names."""
    loaded = joinedload(MemberRow.account), joinedload(MemberRow.team)
    rows = session.scalars(select(MemberRow).where(MemberRow.contest_id == contest_id).options(*loaded))
    return sorted(rows, key=lambda member: member.account.name)


def members_of_team(session: Session, team_id: int) -> Sequence[MemberRow]:
    own = select(MemberRow).join(MemberRow.account).where(MemberRow.team_id == team_id)
    return session.scalars(own.order_by(AccountRow.name)).all()


def past_and_present_teams(session: Session, account_ids: Collection[int]) -> set[int]:
    return set(session.scalars(select(TeamChangeRow.team_id).where(TeamChangeRow.account_id.in_(account_ids))))


def times_of_joining(session: Session, contest_id: int) -> dict[int, float]:
    """Return, by account id, when each first became a member of the contest."""
    first = select(TeamChangeRow.account_id, func.min(TeamChangeRow.since)).join(TeamRow)
    return dict(session.execute(first.where(TeamRow.contest_id == contest_id).group_by(TeamChangeRow.account_id)).all())


def teams_at_deadlines(
    session: Session,
    contest_id: int,
    deadline: float,
    extended: Mapping[int, float],
    only: Collection[int] | None = None,
) -> dict[int, TeamRow]:
    """Return, by account id, the team that each contestant was in at the deadline.

    For someone who became a member later, it is their first team. If their team had uploaded nothing, staff can also
    move them into another until its `extended` deadline. Joining it oneself does not count, or anyone could take its
    mark. `only` leaves out those of other teams than these.
    """
    contestants = select(MemberRow.account_id).join(MemberRow.account).where(~AccountRow.organiser)
    contestants = contestants.where(MemberRow.contest_id == contest_id, MemberRow.role == "contestant")
    if only is not None:
        ever_there = select(TeamChangeRow.account_id).where(TeamChangeRow.team_id.in_(only))
        contestants = contestants.where(MemberRow.account_id.in_(ever_there))
    changes = select(TeamChangeRow.account_id, TeamChangeRow.since, TeamChangeRow.by_staff, TeamRow).join(TeamRow)
    changes = changes.where(TeamRow.contest_id == contest_id, TeamChangeRow.account_id.in_(contestants))
    teams: dict[int, TeamRow] = {}
    moved_in: dict[int, TeamRow] = {}
    for account_id, since, by_staff, team in session.execute(changes.order_by(TeamChangeRow.id)):
        if account_id not in teams or since <= deadline:
            teams[account_id] = team
        elif by_staff and since <= extended.get(team.id, 0):
            moved_in[account_id] = team
        elif account_id in moved_in and since <= extended[moved_in[account_id].id]:
            del moved_in[account_id]
    for account_id, team in moved_in.items():
        uploads = select(VersionRow.id).join(BotRow).where(BotRow.owner_id == teams[account_id].id)
        if not session.scalar(uploads.where(VersionRow.created_at <= deadline).limit(1)):
            teams[account_id] = team
    return {account_id: team for account_id, team in teams.items() if only is None or team.id in only}
