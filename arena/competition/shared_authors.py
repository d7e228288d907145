"""Keeping one author's bots apart, in a round-robin or a gauntlet."""

from collections.abc import Sequence

from arena.errors import InputError
from arena.reasons import Code, Reason


def without_shared_authors(tables: list[tuple[int, ...]], authors: Sequence[int | None]) -> list[tuple[int, ...]]:
    """Return the tables at which no two bots have the same author, since such bots could throw games to each other.

    `authors` is indexed by a bot's number, and a bot whose author is None may sit with any other. Raises InputError if
    no table is left.
    """

    def authors_differ(table: tuple[int, ...]) -> bool:
        seated = [authors[bot] for bot in table if authors[bot] is not None]
        return len(set(seated)) == len(seated)

    if allowed := list(filter(authors_differ, tables)):
        return allowed
    raise InputError(Reason(Code.ONLY_ONE_AUTHORS_TABLES))
