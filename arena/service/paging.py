"""Cutting a long list into pages. Each function returns a page's items, and whether another page follows."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar, TypeVarTuple

from sqlalchemy import Row, Select
from sqlalchemy.orm import Session

T = TypeVar("T")
Columns = TypeVarTuple("Columns")


class Page(NamedTuple):
    """Which page is wanted. The first has the number 1."""

    number: int
    size: int

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def of(self, items: Sequence[T]) -> tuple[Sequence[T], bool]:
        return items[self.offset : self.offset + self.size], len(items) > self.offset + self.size


def paged_rows(session: Session, query: Select[*Columns], page: Page | None) -> tuple[Sequence[Row[*Columns]], bool]:
    """Run a query for one page. Without a page, return all its rows."""
    if page is None:
        return session.execute(query).all(), False
    rows = session.execute(query.limit(page.size + 1).offset(page.offset)).all()
    return rows[: page.size], len(rows) > page.size


def paged(session: Session, query: Select[T], page: Page | None) -> tuple[list[T], bool]:
    """Do what `paged_rows` does, for a query of one model or one column."""
    rows, more = paged_rows(session, query, page)
    return [item for (item,) in rows], more
