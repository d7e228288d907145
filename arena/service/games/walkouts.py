"""Whether a remote bot that leaves in the middle of a match forfeits it, or gets to play it again."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from arena.store.models import MatchRow
from arena.store.now import now

WALKOUTS_A_DAY = 3
"""Without a limit, a bot could leave every match that goes badly."""


def excuse_walkout(session: Session, match: MatchRow, absent: Collection[str]) -> bool:
    """Say whether the match is to be played again, and if so, count that against each of the `absent` participants."""
    moment = now(session)
    bots = [participant.version.bot for participant in match.table.participants if participant.name in absent]
    recent = [[then for then in bot.walkouts if then > moment - 86400] for bot in bots]
    if any(len(walkouts) >= WALKOUTS_A_DAY for walkouts in recent):
        return False
    for bot, walkouts in zip(bots, recent, strict=True):
        bot.walkouts = [*walkouts, moment]
    return True
