"""Whether a submitted bot competes, or is one of the staff's."""

from typing import Literal, get_args

from arena.errors import InputError
from arena.text import quote

BotKind = Literal["contestant", "practice", "secret"]
"""The last two are staff bots, which never place. Only staff know of a secret one."""

BOT_KINDS: tuple[BotKind, ...] = get_args(BotKind)


def parse_bot_kind(typed: str) -> BotKind:
    for kind in BOT_KINDS:
        if kind == typed:
            return kind
    raise InputError(
        "unknown kind of bot {typed}: choose from {choices}", typed=quote(typed), choices=", ".join(BOT_KINDS)
    )
