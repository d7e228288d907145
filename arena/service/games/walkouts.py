"""Whether a remote bot that leaves in the middle of a heat forfeits its matches, or gets to play them again."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from arena.store.models import BotRow
from arena.store.now import now

WALKOUTS_A_DAY = 3
"""Without a limit, a bot could leave every match that goes badly."""


def excuse_walkouts(session: Session, bot_ids: Collection[int]) -> set[int]:
    """Return those of the bots whose matches are to be played again, and count that against each of them."""
    excused = set()
    for bot in (session.get_one(BotRow, bot_id) for bot_id in bot_ids):
        moment = now(session)
        recent = [then for then in bot.walkouts if then > moment - 86400]
        if len(recent) < WALKOUTS_A_DAY:
            bot.walkouts = [*recent, moment]
            excused.add(bot.id)
    return excused
