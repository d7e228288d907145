"""Saving what is typed. A save never overwrites text that its sender has not seen: it makes another draft."""

from dataclasses import dataclass
from typing import NamedTuple, cast

from sqlalchemy import ColumnElement, delete, select

from arena.errors import NotFoundError
from arena.lab.starters import Language
from arena.service.permissions import Access, Actor, Right, access_to, require_account
from arena.service.workshop.requests import DraftChange
from arena.store.database import Store
from arena.store.models import LARGEST_ID, AccountRow, DraftRow, MemberRow
from arena.store.now import Now

MAX_DRAFTS = 30
"""An account keeps this many in each contest. The one that was changed longest ago makes room."""
_NEWEST_FIRST = DraftRow.saved_at.desc(), DraftRow.id.desc()
_MOST_LISTED = 100
_FEW_LINES = 5


@dataclass(frozen=True)
class OpenedText:
    language: Language
    source: str
    draft: int | None = None
    """It is set for one's own draft. Any other text becomes a new draft once it is changed."""
    revision: int | None = None


class Saved(NamedTuple):
    draft: int
    revision: int | None
    """It is None if the draft has a later text than the one that was sent."""
    beside: int | None
    """The draft that was meant, if it had been changed elsewhere and so was left as it is."""


class DraftInfo(NamedTuple):
    id: int
    language: str
    saved_at: float
    author: str
    own: bool


def save_draft(store: Store, actor: Actor, contest: str, change: DraftChange) -> Saved:
    """Save the text. A window's saves may be repeated, lost or late, and may be sent by another tab of its browser."""
    account, source = require_account(actor), change.encoded()
    with store.write(exclusive=True) as session:
        whose = {"account_id": account.id, "contest_id": access_to(session, actor, contest).contest.id}
        own = select(DraftRow).filter_by(**whose, language=change.language)
        last_typed_there = session.scalar(own.filter_by(window=change.window)) if change.window else None
        meant = last_typed_there or session.scalar(own.filter_by(id=change.draft))
        if last_typed_there and last_typed_there.edits > change.edits:
            return Saved(last_typed_there.id, revision=None, beside=None)
        if meant and (last_typed_there or meant.revision == change.revision):
            row = meant
            if _loses_most_of(row.source, source):
                session.add(DraftRow(**whose, language=row.language, source=row.source, saved_at=row.saved_at - 1))
            row.revision += 0 if source == row.source else 1
            row.source, row.window, row.edits = source, change.window, change.edits
        else:
            same = session.scalar(own.filter_by(source=source).order_by(DraftRow.id != (change.draft or 0)).limit(1))
            row = same or DraftRow(
                **whose, language=change.language, source=source, window=change.window, edits=change.edits
            )
            session.add(row)
        row.saved_at = Now()
        session.flush()
        others = select(DraftRow.id).filter_by(**whose).where(DraftRow.id != row.id).order_by(*_NEWEST_FIRST)
        if too_many := session.scalars(others.offset(MAX_DRAFTS - 1)).all():
            session.execute(delete(DraftRow).where(DraftRow.id.in_(too_many)))
        return Saved(row.id, row.revision, beside=meant.id if meant and row is not meant else None)


def _loses_most_of(old: bytes, new: bytes) -> bool:
    """That may be a slip, such as typing while all is selected, so the old text is kept as a draft of its own."""
    lines = set(map(bytes.strip, old.splitlines()))
    return len(lines - set(map(bytes.strip, new.splitlines()))) > max(len(lines) / 2, _FEW_LINES)


def latest_draft(store: Store, actor: Actor, contest: str, language: Language | None = None) -> OpenedText | None:
    account = require_account(actor)
    with store.read() as session:
        own = select(DraftRow).filter_by(
            account_id=account.id, contest_id=access_to(session, actor, contest).contest.id
        )
        row = session.scalar((own.filter_by(language=language) if language else own).order_by(*_NEWEST_FIRST).limit(1))
        return _opened(row) if row else None


def open_draft(store: Store, actor: Actor, contest: str, number: int) -> OpenedText:
    account = require_account(actor)
    with store.read() as session:
        access = access_to(session, actor, contest)
        readable = select(DraftRow).where(_readable(access))
        row = session.scalar(readable.filter_by(id=number)) if number <= LARGEST_ID else None
        if row is None:
            raise NotFoundError("there is no such draft")
        return _opened(row, as_a_copy=(row.account_id, row.contest_id) != (account.id, access.contest.id))


def list_drafts(store: Store, actor: Actor, contest: str) -> list[DraftInfo]:
    """Return one's own drafts and those of one's teammates, newest first."""
    account = require_account(actor)
    with store.read() as session:
        columns = DraftRow.id, DraftRow.language, DraftRow.saved_at, AccountRow.name, AccountRow.id == account.id
        readable = select(*columns).join(AccountRow).where(_readable(access_to(session, actor, contest)))
        return [DraftInfo(*row) for row in session.execute(readable.order_by(*_NEWEST_FIRST).limit(_MOST_LISTED))]


def _readable(access: Access) -> ColumnElement[bool]:
    """One's own drafts from other contests are readable too, since people often begin in the wrong one."""
    own = DraftRow.account_id == require_account(access.actor).id
    if not access.may(Right.SEE_WORK_IN_PROGRESS, access.team_id):
        return own
    teammates = select(MemberRow.account_id).filter_by(team_id=access.team_id)
    return own | (DraftRow.account_id.in_(teammates) & (DraftRow.contest_id == access.contest.id))


def _opened(row: DraftRow, *, as_a_copy: bool = False) -> OpenedText:
    language, source = cast(Language, row.language), row.source.decode()
    return OpenedText(language, source) if as_a_copy else OpenedText(language, source, row.id, row.revision)
