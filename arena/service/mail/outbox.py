"""What people do with the mail: asking for a reset link, switching reminders off, and seeing what has failed."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select, true, update

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.service.accounts.listed_ids import accounts_with
from arena.service.accounts.logins import find_account
from arena.service.mail.letters import address_for
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Actor, Right, access_to, require, require_account
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, AccountRow, MailKind, MailRow, MemberRow


@dataclass(frozen=True)
class Undelivered:
    account: str
    address: str | None
    kind: MailKind
    problem: str
    given_up: bool


def ask_for_a_reset(store: Store, actor: Actor, typed: str) -> None:
    """Mail a link to the account with this name or address. The answer is the same, whether or not there is one.

    Nothing else changes until the link is used, since anyone can ask.
    """
    require(actor, Right.VISIT)
    if not store.settings.smtp_url:
        raise InputError("this arena sends no mail: ask its staff for a reset link")
    with store.write(exclusive=True) as session:
        named, addressed = find_account(session, typed), accounts_with(session, typed, AccountRow.email)
        # A password would get round the institution's login, and whatever more that asks for.
        accounts = [
            each
            for each in ([named] if named else addressed)
            if each.email and (each.password_hash or not store.settings.oidc_issuer)
        ]
        waiting = set(
            session.scalars(select(MailRow.account_id).where(MailRow.kind == "reset", MailRow.due_at.is_not(None)))
        )
        ids = [account.id for account in accounts if account.id not in waiting]
        session.add_all([MailRow(kind="reset", account_id=key) for key in ids] or [MailRow(kind="reset", due_at=None)])


def set_reminders(store: Store, actor: Actor, wanted: bool) -> None:
    account = require_account(actor)
    with store.write() as session:
        session.get_one(AccountRow, account.id).wants_reminders = wanted


def undelivered(
    store: Store, actor: Actor, page: Page, contest: str = DEFAULT_CONTEST
) -> tuple[list[Undelivered], bool]:
    """Return a page of the mail whose latest attempt has failed. In the default contest, organisers see all."""
    with store.read() as session:
        failed = _failed_in(access_to(session, actor, contest, Right.RUN_CONTEST))
        rows, more = paged(session, select(MailRow).where(failed).order_by(MailRow.id), page)
        return [
            Undelivered(row.account.name, address_for(session, row), row.kind, row.problem or "", row.due_at is None)
            for row in rows
            if row.account
        ], more


def send_again(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> None:
    """Try that mail again now, at the addresses that people have by then."""
    with store.write(exclusive=True) as session:
        failed = _failed_in(access_to(session, actor, contest, Right.RUN_CONTEST))
        again = update(MailRow).where(failed).values(due_at=0, attempts=0, problem=None)
        session.execute(again.execution_options(synchronize_session=False))


def _failed_in(access: Access) -> ColumnElement[bool]:
    """A reset belongs to no contest, and is shown where the member has that address, which staff then know anyway."""
    members = select(MemberRow.account_id).join(AccountRow).where(MemberRow.email == AccountRow.email)
    is_a_members_reset = MailRow.contest_id.is_(None) & MailRow.account_id.in_(
        members.where(MemberRow.contest_id == access.contest.id)
    )
    sees_all = access.contest.id == DEFAULT_CONTEST_ID and access.may(Right.ORGANISE)
    is_ours = true() if sees_all else (MailRow.contest_id == access.contest.id) | is_a_members_reset
    return MailRow.problem.is_not(None) & is_ours
