"""What the participants of tournaments and of tables share: a key, from which the name follows."""

import re
from typing import TYPE_CHECKING

from sqlalchemy.orm import Mapped

from arena.reasons import Named
from arena.store.models.bots import BotRow, VersionRow

SUBMITTED_KEY = re.compile(r"/(?P<id>[0-9]+)(?:/[0-9]+)?(?P<suffix>.*)")
"""arena/store/names.py describes the keys."""


def named_by_key(key: str, bot: BotRow) -> Named | str:
    """Return what this bot is called under this key. A secret bot's key does not lead to its name."""
    found = SUBMITTED_KEY.fullmatch(key) if bot.owner_id else None
    return Named("bot", bot.id, found["suffix"], bot.name) if found else key


class HasKey:
    """A version of a bot in a tournament or at a table."""

    if TYPE_CHECKING:
        key: Mapped[str]
        version: Mapped[VersionRow]

    @property
    def named(self) -> Named | str:
        return named_by_key(self.key, self.version.bot)

    @property
    def name(self) -> str:
        return str(self.named)
