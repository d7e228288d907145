"""Finding a stored bot by the name that someone typed."""

from unicodedata import normalize

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import NotFoundError
from arena.service.permissions import Actor, Right, require
from arena.store.models import BotRow
from arena.text import did_you_mean, quote


def bot_named(session: Session, name: str) -> BotRow | None:
    """Return the bot that has exactly this name, or None."""
    return session.scalar(select(BotRow).where(BotRow.name == name)) if name.isprintable() else None


def any_bot(session: Session, name: str) -> BotRow:
    """Return a bot of any kind. Raises NotFoundError, which suggests a similar name."""
    bot = bot_named(session, normalize("NFC", name))
    if bot is None:
        known = session.scalars(select(BotRow.name).where(BotRow.house | BotRow.owner_id.is_not(None)))
        raise NotFoundError(f"there is no bot called {quote(name)}{did_you_mean(name, known)}")
    return bot


def submitted_bot(session: Session, name: str) -> BotRow:
    """Return a bot that an account owns, whether it is uploaded or remote. Raises NotFoundError."""
    bot = any_bot(session, name)
    if bot.owner_id is None:
        raise NotFoundError(f"there is no bot called {quote(name)} among the submitted ones")
    return bot


def managed_bot(session: Session, actor: Actor, name: str) -> BotRow:
    """Return a submitted bot, after checking that the actor may manage it."""
    bot = submitted_bot(session, name)
    require(actor, Right.MANAGE_BOT, bot.owner_id)
    return bot
