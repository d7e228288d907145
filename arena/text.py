"""Bots' names as people type them. It loads no database, so that `arena new` is quick."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_BOT_NAME = 40


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    return "".join(f": did you mean {near}?" for near in get_close_matches(typed[:100], list(names), n=1, cutoff=0.7))
