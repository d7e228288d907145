"""The history of what each submitted bot has entered, by which a deadline is judged."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.bots import versions
from arena.store.models import ActivationRow, BotRow
from arena.store.now import now


def record(session: Session, bot: BotRow, since: float | None = None) -> None:
    """Store the bot's present version and games, as what it enters from now on, or from `since`."""
    version = None if bot.retired else versions.active(session, bot)
    moment = now(session) if since is None else since
    session.add(ActivationRow(bot_id=bot.id, since=moment, version=version, rules=bot.rules, players=bot.players))


def retired_since(session: Session, bot: BotRow, moment: float) -> bool:
    """Say whether the bot was retired, or changed in its retirement, after that moment."""
    later = ActivationRow.bot_id == bot.id, ActivationRow.since > moment, ActivationRow.version_id.is_(None)
    return bot.retired and session.scalar(select(ActivationRow.id).where(*later).limit(1)) is not None
