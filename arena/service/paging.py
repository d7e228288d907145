"""One page of a list."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Page(NamedTuple):
    number: int
    """From 1."""
    size: int

    @property
    def window(self) -> tuple[int, int]:
        """A query's limit and offset. The row beyond the page tells whether another follows."""
        return self.size + 1, (self.number - 1) * self.size

    def cut(self, rows: Sequence[T]) -> tuple[Sequence[T], bool]:
        return rows[: self.size], len(rows) > self.size


def page_or_all(page: Page | None, query: Callable[[int | None, int], Sequence[T]]) -> tuple[Sequence[T], bool]:
    """`query` takes a limit and an offset. Also says whether another page follows."""
    return page.cut(query(*page.window)) if page else (query(None, 0), False)
