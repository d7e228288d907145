"""One page of a list."""

from collections.abc import Sequence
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
