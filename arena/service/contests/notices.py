"""The dated notices on a contest's front page."""

from dataclasses import dataclass
from textwrap import shorten

from sqlalchemy import select

from arena.errors import InputError
from arena.messages import Message
from arena.reasons import Code, Reason, typed_text
from arena.service import staff_log
from arena.service.contests.settings import checked_markdown
from arena.service.paging import Page, paged
from arena.service.permissions import Actor, Right, access_to
from arena.store.database import Store
from arena.store.models import LARGEST_ID, NoticeRow

_CHARACTERS_IN_THE_LOG = 200


@dataclass(frozen=True)
class Notice:
    id: int
    text: str
    """It is Markdown."""
    created_at: float


def post_notice(store: Store, actor: Actor, contest: str, text: str) -> Notice:
    with store.write() as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        if not (text := checked_markdown(text, Message("a notice"))):
            raise InputError("the notice is empty")
        session.add(row := NoticeRow(contest_id=access.contest.id, text=text))
        staff_log.record(session, access, Reason(Code.POSTED_NOTICE, text=_for_the_log(text)))
        session.flush()
        return _notice(row)


def delete_notice(store: Store, actor: Actor, contest: str, notice_id: int) -> None:
    """Nothing happens if it is gone already."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        row = session.get(NoticeRow, notice_id) if 0 < notice_id <= LARGEST_ID else None
        if row and row.contest_id == access.contest.id:
            session.delete(row)
            staff_log.record(session, access, Reason(Code.DELETED_NOTICE, text=_for_the_log(row.text)))


def page_of_notices(store: Store, actor: Actor, contest: str, page: Page) -> tuple[list[Notice], bool]:
    with store.read() as session:
        own = select(NoticeRow).where(NoticeRow.contest_id == access_to(session, actor, contest).contest.id)
        rows, more = paged(session, own.order_by(NoticeRow.id.desc()), page)
        return list(map(_notice, rows)), more


def _for_the_log(text: str) -> Reason:
    return typed_text(shorten(text, _CHARACTERS_IN_THE_LOG))


def _notice(row: NoticeRow) -> Notice:
    return Notice(id=row.id, text=row.text, created_at=row.created_at)
