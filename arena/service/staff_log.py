"""The log of what staff have done. Lines are added and read, and no use case changes or removes one."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.reasons import Code, Reason
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Account, Actor, Right, access_to
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, AccountRow, StaffActRow


@dataclass(frozen=True)
class StaffAct:
    at: float
    by: str | None
    """The account's name, or None for the operator."""
    act: Reason


def record(session: Session, access: Access, act: Reason, about: AccountRow | None = None) -> None:
    """Add an act in a contest. This belongs in the transaction that carries the act out."""
    _add(session, access.actor, access.contest.id, act, about)


def record_for_arena(session: Session, actor: Actor, act: Reason, about: AccountRow | None = None) -> None:
    """Add an act on the whole arena. One about an account goes to the contest that made the account, if any did."""
    _add(session, actor, about.home_contest_id if about else None, act, about)


def page_of_acts(store: Store, actor: Actor, page: Page, contest: str = DEFAULT_CONTEST) -> tuple[list[StaffAct], bool]:
    """Return a page of a contest's log, newest first. The default contest's also has the arena's, for organisers."""
    with store.read() as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        wanted = StaffActRow.contest_id == access.contest.id
        if access.contest.id == DEFAULT_CONTEST_ID and access.may(Right.ORGANISE):
            wanted |= StaffActRow.contest_id.is_(None)
        newest_first = select(StaffActRow).where(wanted).order_by(StaffActRow.id.desc())
        rows, more = paged(session, newest_first, page)
        return [StaffAct(at=row.at, by=row.actor.name if row.actor else None, act=row.act) for row in rows], more


def renamings(session: Session, contest_id: int) -> dict[str, str]:
    """Return the new names that staff have given in this contest, by the old ones."""
    acts = session.scalars(select(StaffActRow.act).filter_by(contest_id=contest_id).order_by(StaffActRow.id))
    return {str(act.parameters["old"]): str(act.parameters["new"]) for act in acts if act.code == Code.RENAMED}


def _add(session: Session, actor: Actor, contest_id: int | None, act: Reason, about: AccountRow | None) -> None:
    actor_id = actor.id if isinstance(actor, Account) else None
    session.add(StaffActRow(contest_id=contest_id, actor_id=actor_id, subject_id=about.id if about else None, act=act))


def as_setting(value: object) -> str:
    """Spell a setting's value for the log, which stores it as text. So this uses signs that need no translation."""
    if isinstance(value, bool):
        return "✓" if value else "✗"
    text = ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    return text or "—"
