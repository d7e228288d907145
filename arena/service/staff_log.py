"""The log of what staff have done. It holds ids and no names, and only its free text can ever be struck out."""

from dataclasses import dataclass

from sqlalchemy import JSON, ColumnElement, Select, select, type_coerce
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import NotFoundError
from arena.reasons import Code, Parameter, Reason
from arena.reasons.wording import Wording
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Account, Actor, Right, access_to
from arena.store import wiping
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, LARGEST_ID, AccountRow, MemberRow, StaffActRow
from arena.store.names import with_names


@dataclass(frozen=True)
class StaffAct:
    id: int
    at: float
    by: str | None
    """The account's name, or None for the operator."""
    act: Reason


def record(session: Session, access: Access, act: Reason, about: AccountRow | None = None) -> None:
    """Add an act in a contest. This belongs in the transaction that carries the act out."""
    _add(session, access.actor, access.contest.id, act, about)


def record_for_arena(session: Session, actor: Actor, act: Reason, about: AccountRow | None = None) -> None:
    """Add an act on the whole arena. One about an account also goes to each contest that it is in, or that made it."""
    contest_ids: set[int | None] = {about.home_contest_id if about else None}
    if about:
        own = select(MemberRow.contest_id).where(MemberRow.account_id == about.id)
        contest_ids.update(session.scalars(own.where(MemberRow.contest_id != DEFAULT_CONTEST_ID)))
    for contest_id in sorted(contest_ids, key=lambda key: key or 0):
        _add(session, actor, contest_id, act, about)


def page_of_acts(store: Store, actor: Actor, page: Page, contest: str = DEFAULT_CONTEST) -> tuple[list[StaffAct], bool]:
    """Return a page of a contest's log, newest first."""
    with store.read() as session:
        lines = lines_of(access_to(session, actor, contest, Right.RUN_CONTEST))
        rows, more = paged(session, lines.order_by(StaffActRow.id.desc()), page)
        acts = zip(rows, with_names(session, [row.act for row in rows]), strict=True)
        return [StaffAct(row.id, row.at, row.actor.name if row.actor else None, act) for row, act in acts], more


def strike_out(store: Store, actor: Actor, line: int, contest: str = DEFAULT_CONTEST) -> None:
    """Strike out a line's free text for good, and log that. Nothing happens if it has none left."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.OWN_CONTEST)
        row = session.scalar(lines_of(access).where(StaffActRow.id == line)) if 0 < line <= LARGEST_ID else None
        if row is None:
            raise NotFoundError("the log has no such line")
        if not free_text(row.act):
            return
        # An act on an account has a line in each of its contests.
        about_the_same = select(StaffActRow).filter_by(subject_id=row.subject_id or 0, actor_id=row.actor_id)
        copies = [
            other
            for other in session.scalars(about_the_same)
            if other.act == row.act and other.contest_id != row.contest_id
        ]
        for each in (row, *copies):
            each.act = without_free_text(each.act)
        _add(session, actor, row.contest_id, Reason(Code.STRUCK_OUT_LINE, line=line), None)
        wiping.ask_for_a_wipe(session, row.contest_id)
    wiping.wipe(store)


def lines_of(access: Access) -> Select[StaffActRow]:
    """Select a contest's log. The default contest's also has the arena's, for organisers."""
    wanted = StaffActRow.contest_id == access.contest.id
    if access.contest.id == DEFAULT_CONTEST_ID and access.may(Right.ORGANISE):
        wanted |= StaffActRow.contest_id.is_(None)
    return select(StaffActRow).where(wanted)


def with_code(code: Wording) -> ColumnElement[bool]:
    return type_coerce(StaffActRow.act, JSON)["code"].as_string() == code.name  # type: ignore[no-any-return]


def renamings(session: Session, contest_id: int) -> dict[str, str]:
    """Return the new names that staff have given in this contest, by the old ones."""
    own = select(StaffActRow.act).where(StaffActRow.contest_id == contest_id, with_code(Code.RENAMED))
    acts = session.scalars(own.order_by(StaffActRow.id))
    return {str(act.parameters["old"]): str(act.parameters["new"]) for act in acts}


def accounts_entered(session: Session, contest_id: int) -> set[int | None]:
    """Return the ids of the accounts that staff have entered into this contest."""
    entered = select(StaffActRow.subject_id).where(StaffActRow.contest_id == contest_id, with_code(Code.SET_MEMBER))
    return set(session.scalars(entered))


def free_text(act: Reason) -> list[str]:
    """Return what people have typed in this line."""
    return [text for part in act.parts() if _is_free_text(part) and (text := str(part))]


def without_free_text(act: Reason) -> Reason:
    return act.changed(lambda part: Reason(Code.STRUCK_OUT) if _is_free_text(part) else part)


def _is_free_text(part: Parameter) -> bool:
    return isinstance(part, Reason) and part.code == Code.TEXT


def _add(session: Session, actor: Actor, contest_id: int | None, act: Reason, about: AccountRow | None) -> None:
    actor_id = actor.id if isinstance(actor, Account) else None
    session.add(StaffActRow(contest_id=contest_id, actor_id=actor_id, subject_id=about.id if about else None, act=act))


def as_setting(value: object) -> str:
    """Spell a setting's value for the log, which stores it as text. So this uses signs that need no translation."""
    if isinstance(value, bool):
        return "✓" if value else "✗"
    if isinstance(value, float):
        return f"{value:g}"
    text = ", ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    return text or "—"
