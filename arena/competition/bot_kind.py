"""Whether a submitted bot competes, or is one of the staff's."""

from typing import Literal

BotKind = Literal["contestant", "practice", "secret"]
"""The last two are staff bots, which never place. Only staff know of a secret one."""
