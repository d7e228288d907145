"""A contest's members as its staff see them, and removing one. enrolment.py adds and changes them."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.errors import NotFoundError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.accounts.logins import find_account
from arena.service.contests import moves
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.teams import membership
from arena.service.teams.roster import Roster
from arena.service.tournaments.milestones.changed_marks import ChangedMark, changed_by_roster
from arena.store.database import Store
from arena.store.models import MemberRole, MemberRow


@dataclass(frozen=True)
class Member:
    account: str
    name: str
    email: str | None
    external_id: str | None
    team: str
    team_title: str
    alone: bool
    shows_account: bool
    """Whether classmates see the account's name, which the person did not choose, as that of their team."""
    role: MemberRole
    has_password: bool
    has_a_holder: bool
    suspended: bool
    in_care: bool
    """Whether the account itself may be the actor's to look after: this contest made it, or they are an organiser."""


@dataclass(frozen=True)
class Removal:
    resting_bots: list[str]
    """The bots that rest, as their team is left empty."""
    changed_marks: list[ChangedMark]


def members(store: Store, actor: Actor, contest: str) -> list[Member]:
    """Return the members in the order of their accounts' names. An organiser is one only after entering something."""
    with store.read() as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        showing = {team.id for team in session.scalars(membership.teams_that_show_accounts(access.contest.id))}
        return [
            Member(
                account=row.account.name,
                name=row.real_name,
                email=row.email,
                external_id=row.external_id,
                team=row.team.name,
                team_title=row.team.shown_name,
                alone=row.team.account_id is not None,
                shows_account=row.team_id in showing,
                role=membership.role_of(row),
                has_password=bool(row.account.password_hash),
                has_a_holder=row.account.has_a_holder,
                suspended=row.account.suspended is not None,
                in_care=access.may(Right.ORGANISE) or row.account.home_contest_id == access.contest.id,
            )
            for row in membership.all_members(session, access.contest.id)
        ]


def remove_member(store: Store, actor: Actor, contest: str, name: str, *, dry_run: bool = False) -> Removal:
    """Take an account out of the contest, or with `dry_run` only say what that would do. Listing it again undoes it."""
    with store.read() as session:
        access, member = _member_to_remove(session, actor, contest, name)
        roster, is_last = (
            Roster.read(session, access.contest.id),
            len(membership.members_of_team(session, member.team_id)) == 1,
        )
        removal = Removal(
            resting_bots=[bot.name for bot in moves.bots_that_would_rest(session, [member.team_id] if is_last else [])],
            changed_marks=list(
                changed_by_roster(session, access.contest.id, roster, roster.without([member.account_id]))
            ),
        )
    if not dry_run:
        with store.write(exclusive=True) as locked:
            access, member = _member_to_remove(locked, actor, contest, name)
            staff_log.record(locked, access, Reason(Code.REMOVED_MEMBER, account=member.account.named), member.account)
            moves.remove(locked, member)
    return removal


def _member_to_remove(session: Session, actor: Actor, contest: str, name: str) -> tuple[Access, MemberRow]:
    access, account = access_to(session, actor, contest, Right.OWN_CONTEST), find_account(session, name)
    access.require_not_archived()
    if account is None or (member := session.get(MemberRow, (access.contest.id, account.id))) is None:
        raise NotFoundError("this contest has no member of that name")
    return access, member
