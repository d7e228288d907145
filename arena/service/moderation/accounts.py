"""Looking after accounts: listing them, appointing organisers, and suspending one."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.listed_ids import forget_listed_ids
from arena.service.accounts.logins import account_in_care
from arena.service.moderation.bars import MAX_REASON, set_bar
from arena.service.paging import Page, paged
from arena.service.permissions import Actor, Right, may_look_after, require
from arena.service.teams import membership
from arena.service.teams.names import normal_name
from arena.store.database import Store
from arena.store.models import AccountRow, BotRow, MemberRow
from arena.text import one_line, printable

_BY_SUSPENSION = Reason(Code.ACCOUNT_SUSPENDED)


@dataclass(frozen=True)
class AccountInfo:
    name: str
    organiser: bool
    suspended: Reason | None
    may_erase: bool
    """Whether the actor may also erase it."""


def page_of_accounts(store: Store, actor: Actor, page: Page, search: str = "") -> tuple[list[AccountInfo], bool]:
    require(actor, Right.ORGANISE)
    wanted = ~AccountRow.erased, AccountRow.name.contains(printable(normal_name(search)), autoescape=True)
    by_name = select(AccountRow).where(*wanted).order_by(AccountRow.name)
    with store.read() as session:
        rows, more = paged(session, by_name, page)
        return [_info(session, actor, row) for row in rows], more


def account_info(store: Store, actor: Actor, name: str) -> AccountInfo:
    with store.read() as session:
        return _info(session, actor, account_in_care(session, actor, name, Right.RUN_CONTEST))


def set_organiser(store: Store, actor: Actor, name: str, organiser: bool) -> None:
    """Appoint or dismiss an organiser. The last one stays."""
    require(actor, Right.ORGANISE)
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.ORGANISE)
        if row.organiser == organiser:
            return
        if row.suspended:
            raise InputError("{name} is suspended: lift that first", name=row.name)
        if not organiser and not session.scalar(
            select(AccountRow.id).where(AccountRow.organiser, AccountRow.id != row.id).limit(1)
        ):
            raise InputError("{name} is the only organiser: appoint another first", name=row.name)
        if organiser:
            # No link or address that a contest's owner has given it may lead to an organiser's account.
            if not row.has_a_holder:
                raise InputError(
                    "{account} has not set a password yet: let them use their link first", account=row.name
                )
            tokens.revoke(session, kind="reset", account_id=row.id)
            forget_listed_ids(row)
        row.organiser = organiser
        act = Reason(Code.MADE_ORGANISER if organiser else Code.DISMISSED_ORGANISER, account=row.named)
        staff_log.record_for_arena(session, actor, act, about=row)


def suspend(store: Store, actor: Actor, name: str, reason: str) -> None:
    """Lock an account out, and bar the bots of each team that it leaves with no other member. It is told the reason."""
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.RUN_CONTEST)
        why = typed_text(one_line(reason, Message("a reason"), MAX_REASON))
        if row.organiser:
            raise InputError("{name} is an organiser: dismiss them first", name=row.name)
        if row.suspended == why:
            return
        row.suspended = why
        tokens.revoke(session, account_id=row.id)
        for team_id in _team_ids(session, row):
            if all(member.account.suspended for member in membership.members_of_team(session, team_id)):
                tokens.revoke(session, team_id=team_id)
                for bot in _bots_of(session, team_id):
                    set_bar(session, bot, bot.barred or _BY_SUSPENSION)
        staff_log.record_for_arena(session, actor, Reason(Code.SUSPENDED, account=row.named, why=why), about=row)


def reinstate(store: Store, actor: Actor, name: str) -> None:
    """Lift a suspension, and the bars that came with it."""
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.RUN_CONTEST)
        if row.suspended is None:
            return
        row.suspended = None
        for team_id in _team_ids(session, row):
            for bot in _bots_of(session, team_id):
                if bot.barred == _BY_SUSPENSION:
                    set_bar(session, bot, None)
        staff_log.record_for_arena(session, actor, Reason(Code.REINSTATED, account=row.named), about=row)


def _team_ids(session: Session, row: AccountRow) -> list[int]:
    return list(session.scalars(select(MemberRow.team_id).where(MemberRow.account_id == row.id)))


def _bots_of(session: Session, team_id: int) -> list[BotRow]:
    return list(session.scalars(select(BotRow).where(BotRow.owner_id == team_id, BotRow.kind == "contestant")))


def _info(session: Session, actor: Actor, row: AccountRow) -> AccountInfo:
    return AccountInfo(
        name=row.name,
        organiser=row.organiser,
        suspended=row.suspended,
        may_erase=may_look_after(session, actor, row, Right.OWN_CONTEST),
    )
