"""Who is a member of a contest, and in which team. Every member is in exactly one, if only a team of one."""

from collections.abc import Collection, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager, joinedload

from arena.errors import ForbiddenError, NotFoundError
from arena.service import pools
from arena.service.permissions import Access, Right, require_account
from arena.service.teams.names import TakenNames, normal_team_name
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
)
from arena.text import did_you_mean, quote


def enrol(session: Locked, contest_id: int, account: AccountRow) -> MemberRow:
    """Make the account a contestant, in a team of one."""
    team = team_of_one(session, contest_id, account)
    member = MemberRow(contest_id=contest_id, account=account, role="contestant", team=team, real_name="")
    session.add_all([member, TeamChangeRow(account_id=account.id, team_id=team.id)])
    note_changed_teams(session, contest_id, [team.id])
    return member


def note_changed_teams(session: Locked, contest_id: int, team_ids: Collection[int]) -> None:
    """Call this after people have joined or left these teams. Their bots may now rest, or play again, or give marks."""
    session.flush()
    session.scalars(select(TeamRow).where(TeamRow.id.in_(team_ids)).execution_options(populate_existing=True)).all()
    if session.scalar(select(BotRow.id).where(BotRow.owner_id.in_(team_ids)).limit(1)):
        pools.mark_contest_changed(session, contest_id)
        pools.recheck_milestones(session, contest_id)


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
    if not (account.chose_its_name or account.organiser) and access.contest.id == DEFAULT_CONTEST_ID and not on_purpose:
        # A student who means a course must not show their coursework to everyone.
        raise ForbiddenError(
            "that would go into the public default contest, and your account was made for another: use that one's "
            "pages, or name it with --contest. To enter this one too, run: arena team enter --contest default"
        )
    return enrol(session, access.contest.id, account)


def team_of_one(session: Session, contest_id: int, account: AccountRow) -> TeamRow:
    team = session.scalar(select(TeamRow).filter_by(contest_id=contest_id, account_id=account.id))
    if team is None:
        name = account.name if account.chose_its_name else TakenNames(session).claim_a_neutral_one(contest_id)
        session.add(team := TeamRow(contest_id=contest_id, name=name, account=account))
        session.flush()
    return team


def teams_that_show_accounts(contest_id: int) -> Select[TeamRow]:
    """Select the teams of one that have the name of a contestant's account, which they did not choose."""
    staff = select(MemberRow.account_id).where(MemberRow.contest_id == contest_id, MemberRow.role != "contestant")
    named_alike = (
        select(TeamRow).join(AccountRow).where(TeamRow.contest_id == contest_id, TeamRow.name == AccountRow.name)
    )
    return named_alike.where(AccountRow.home_contest_id.is_not(None), ~AccountRow.erased, AccountRow.id.not_in(staff))


def find_team(session: Session, contest_id: int, typed: str) -> TeamRow | None:
    """Return the team that has this name or title, or to which it leads on."""
    if not (name := normal_team_name(typed)).isprintable():
        return None
    own = select(TeamRow).filter_by(contest_id=contest_id)
    by_title = own.filter_by(title=" ".join(typed.split()))
    if team := session.scalar(own.filter_by(name=name)) or (session.scalar(by_title) if typed.isprintable() else None):
        return team
    former = session.get(FormerNameRow, (contest_id, name))
    return session.get(TeamRow, former.team_id) if former and former.bot_id is None else None


def named_team(session: Session, access: Access, typed: str) -> TeamRow:
    """Return a team for the staff, who may name a team of one by its account. Raises NotFoundError."""
    if team := find_team(session, access.contest.id, typed) or team_of_one_meant_by(session, access, typed):
        return team
    names = session.scalars(
        select(TeamRow.name).where(TeamRow.contest_id == access.contest.id, TeamRow.id.in_(select(MemberRow.team_id)))
    )
    guess = did_you_mean(team_meant_by(session, access, typed.partition("/")[0]), names)
    raise NotFoundError("there is no team called {typed} in this contest{guess}", typed=quote(typed), guess=guess)


def team_of_one_meant_by(session: Session, access: Access, account: str) -> TeamRow | None:
    """Return an account's team of one, for those who may know whose that is."""
    if not (name := normal_team_name(account)).isprintable():
        return None
    own = select(TeamRow).join(AccountRow).where(TeamRow.contest_id == access.contest.id, AccountRow.name == name)
    team = session.scalar(own)
    return team if team and access.may(Right.READ_BOT, team.id) else None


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
    own = select(MemberRow).join(MemberRow.account).options(contains_eager(MemberRow.account))
    own = own.where(MemberRow.team_id == team_id)
    return session.scalars(own.order_by(AccountRow.name)).all()
