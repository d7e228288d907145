"""Finding a stored bot by the name that someone typed."""

from collections.abc import Collection
from unicodedata import normalize

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.errors import NotFoundError
from arena.reasons import Named
from arena.service.permissions import Access, Right
from arena.service.teams.membership import team_meant_by, team_of_one_meant_by
from arena.store.models import DEFAULT_CONTEST_ID, BotRow, FormerNameRow
from arena.store.names import bot_of_key
from arena.text import did_you_mean, quote


def bot_named(session: Session, name: str, contest_id: int = DEFAULT_CONTEST_ID) -> BotRow | None:
    """Return the contest's bot that has exactly this name, or to which the name leads on, or None."""
    if not name.isprintable():
        return None
    here = BotRow.house | (BotRow.contest_id == contest_id)
    if bot := session.scalar(select(BotRow).where(BotRow.name == name, here)):
        return bot
    former = session.get(FormerNameRow, (contest_id, name))
    return session.get(BotRow, former.bot_id) if former and former.bot_id else None


def bots_with_keys(session: Session, keys: Collection[str], contest_id: int) -> dict[str, BotRow]:
    """Return those of these bots that are stored, by their keys."""
    ids = [bot.id for bot in map(bot_of_key, keys) if isinstance(bot, Named)]
    here = BotRow.house | (BotRow.contest_id == contest_id)
    wanted = BotRow.id.in_(ids) | (BotRow.owner_id.is_(None) & BotRow.name.in_(keys))
    return {bot.key: bot for bot in session.scalars(select(BotRow).where(here, wanted))}


def any_bot(session: Session, access: Access, name: str) -> BotRow:
    """Return a bot of any kind that the actor may know of. Raises NotFoundError, which suggests a similar name."""
    bot = bot_named(session, normalize("NFC", name), access.contest.id)
    account, _, own_name = normalize("NFC", name).partition("/")
    if bot is None and own_name and (team := team_of_one_meant_by(session, access, account)):
        bot = bot_named(session, f"{team.name}/{own_name}", access.contest.id)
    if bot is None and name in REVISIONS:
        # A house bot is stored when it first plays. No answer may show that, since its games may be hidden.
        return BotRow(id=0, name=name, house=True)
    if bot is None or (bot.kind == "secret" and not access.may(Right.RUN_CONTEST)):
        known = session.scalars(select(BotRow.name).where(access.knows_of_bot, BotRow.owner_id.is_not(None)))
        guess = did_you_mean(team_meant_by(session, access, name), [*REVISIONS, *known])
        raise NotFoundError("there is no bot called {name}{guess}", name=quote(name), guess=guess)
    return bot


def submitted_bot(session: Session, access: Access, name: str) -> BotRow:
    """Return a bot that a team owns, whether it is uploaded or remote. Raises NotFoundError."""
    bot = any_bot(session, access, name)
    if bot.owner_id is None:
        raise NotFoundError("there is no bot called {name} among the submitted ones", name=quote(name))
    return bot


def managed_bot(session: Session, access: Access, name: str, right: Right = Right.READ_BOT) -> BotRow:
    """Return a submitted bot, after checking that the actor has this right over it."""
    bot = submitted_bot(session, access, name)
    access.require(right, bot.owner_id)
    return bot
