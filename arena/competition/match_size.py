"""How many deals go into a table's next match."""

from typing import NamedTuple

FIRST_DEALS = 8
MAX_MATCH_DEALS = 1000
TARGET_SECONDS = 30
LONGEST_TARGET_SECONDS = 60
# A challenge's matches stay small, since anyone can start one with a bot that is quick only in its first match.
MAX_CHALLENGE_MATCH_DEALS = 64


class Pace(NamedTuple):
    """How the table's latest finished match went."""

    deals: int
    seconds: float
    mostly_forfeited: bool
    changeover: float = 0
    """The part of `seconds` that was spent on starting and stopping bots, which is the same for any number of deals."""


def next_match_deals(remaining: int, pace: Pace | None, fair_share: int) -> int:
    """Return how many of a table's `remaining` deals go into its next match.

    The first match is small, so that results show at once. Later ones are sized to take TARGET_SECONDS, or longer if
    the bots start slowly. `fair_share` is a cap for when there are fewer tables than workers, so that every worker gets
    some deals.
    """
    if pace is None:
        return min(remaining, FIRST_DEALS)
    target = min(max(TARGET_SECONDS, 15 * pace.changeover), LONGEST_TARGET_SECONDS)
    deals = int(pace.deals * target / max(pace.seconds - pace.changeover, 1e-3))
    if pace.mostly_forfeited:
        # The time went on waiting for a bot that hangs, which costs the same in a match of any size.
        deals = max(deals, 10 * pace.deals)
    return min(remaining, max(1, min(deals, MAX_MATCH_DEALS, max(fair_share, FIRST_DEALS))))
