"""Who may see a tournament's results."""

from typing import Literal, get_args

Audience = Literal["staff", "own", "members", "everyone"]
"""With "own", each team sees its own result and no games. "everyone" is everyone who can see the contest."""

AUDIENCES: tuple[Audience, ...] = get_args(Audience)
"""From the narrowest to the widest."""


def is_wider(audience: Audience, than: Audience) -> bool:
    return AUDIENCES.index(audience) > AUDIENCES.index(than)
