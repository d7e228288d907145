"""Keeping one author's bots apart, in a round-robin or a gauntlet."""

from collections.abc import Sequence

from arena.errors import InputError
from arena.reasons import Code, Reason


def without_friends(tables: list[tuple[int, ...]], authors: Sequence[int | None]) -> list[tuple[int, ...]]:
    """One author's bots could throw games to each other, so they share no table. None is nobody's friend."""

    def all_strangers(table: tuple[int, ...]) -> bool:
        seated = [authors[bot] for bot in table if authors[bot] is not None]
        return len(set(seated)) == len(seated)

    if allowed := list(filter(all_strangers, tables)):
        return allowed
    raise InputError(Reason(Code.ONLY_ONE_AUTHORS_TABLES))
