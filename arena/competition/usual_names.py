"""The names that the arena gives to tournaments itself. They are stored in English, and pages translate just these."""

from collections.abc import Sequence

from arena.competition.terms import Format
from arena.messages import Message

HOUSE_DUEL, HOUSE_CLASSIC = Message("House duel"), Message("House classic")
CHAMPION_JOINS = Message("{what}: champion joins")
CHALLENGE = Message("{challenger} challenges {opponent}")
_BY_FORMAT = {
    "round-robin": Message("Round-robin of {whom}"),
    "gauntlet": Message("Gauntlet of {whom}"),
    "challenge": Message("Challenge of {whom}"),
    "milestone": Message("Milestone of {whom}"),
    "knockout": Message("Knockout of {whom}"),
}
_BEFORE_THE_START = (
    Message("Round-robin"),
    Message("Gauntlet"),
    Message("Milestone"),
    Message("Knockout"),
    Message("Final"),
)
TEMPLATES = (HOUSE_DUEL, HOUSE_CLASSIC, CHAMPION_JOINS, CHALLENGE, *_BY_FORMAT.values(), *_BEFORE_THE_START)

_MOST_NAMES = 4


def usual_name(tournament_format: Format, bots: Sequence[str]) -> str:
    whom = ", ".join(bots) if len(bots) <= _MOST_NAMES else Message("{count} bots", count=len(bots))
    return Message(_BY_FORMAT[tournament_format], whom=whom)
