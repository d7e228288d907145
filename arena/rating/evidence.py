"""Which ratings rest on enough games for a place in a ranking. The others are listed as being measured."""

from collections.abc import Mapping
from typing import TypeVar

from arena.rating.standing import Rating

FIRM_MARGIN = 100
"""A rating has a place once it is known to within this many Elo of the field."""
ONE_SIDED_GAMES = 100

_Key = TypeVar("_Key")


def with_a_place(listed: Mapping[_Key, Rating]) -> list[_Key]:
    """Return those of a ranking's bots that have a place, in their given order.

    A bot that wins or loses nearly every game stays vague however long it plays. After ONE_SIDED_GAMES it has a place
    too, if no firm rating lies within its interval, since it is then clearly above or below each of those.
    """
    firm = [rating.elo for rating in listed.values() if rating.own_margin <= FIRM_MARGIN]

    def is_placed(rating: Rating) -> bool:
        if rating.own_margin <= FIRM_MARGIN:
            return True
        return rating.games >= ONE_SIDED_GAMES and all(abs(elo - rating.elo) > rating.own_margin for elo in firm)

    return [key for key, rating in listed.items() if is_placed(rating)]
