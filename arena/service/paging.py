"""Cutting a long list into pages."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Page(NamedTuple):
    """Which page is wanted. The first has the number 1."""

    number: int
    size: int

    @property
    def limit(self) -> int:
        """How many rows to query: one more than the page holds, which tells whether another page follows."""
        return self.size + 1

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def cut(self, rows: Sequence[T]) -> tuple[Sequence[T], bool]:
        """Split what was queried with `limit` and `offset` into the page's rows and whether another page follows."""
        return rows[: self.size], len(rows) > self.size


def page_or_all(page: Page | None, query: Callable[[int | None, int], Sequence[T]]) -> tuple[Sequence[T], bool]:
    """Call `query` with a limit and an offset, and return as `Page.cut` does. Without a page, return all the rows."""
    return page.cut(query(page.limit, page.offset)) if page else (query(None, 0), False)
