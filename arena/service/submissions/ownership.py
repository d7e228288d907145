"""Whose bot it is, and how many bots an account may have."""

from unicodedata import normalize

from sqlalchemy.orm import Session

from arena.bots import MAX_BOT_NAME
from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.service import pools
from arena.service.accounts.logins import Account
from arena.service.bots import versions as bots
from arena.settings import Settings
from arena.store.models import AccountRow, BotRow
from arena.text import did_you_mean, quote

# Retiring a bot frees its place, but not without end.
_RETIRED_PER_PLACE = 10


def any_bot(session: Session, name: str) -> BotRow:
    bot = bots.named(session, normalize("NFC", name))
    if bot is None:
        raise NotFoundError(f"there is no bot called {quote(name)}{did_you_mean(name, bots.entry_names(session))}")
    return bot


def submitted_bot(session: Session, name: str) -> BotRow:
    bot = any_bot(session, name)
    if bot.owner_id is None:
        raise NotFoundError(f"there is no bot called {quote(name)} among the submitted ones")
    return bot


def may_manage(account: Account | None, bot: BotRow) -> bool:
    return account is not None and (account.organiser or account.id == bot.owner_id)


def managed_bot(session: Session, account: Account, name: str) -> BotRow:
    bot = submitted_bot(session, name)
    if not may_manage(account, bot):
        raise ForbiddenError("that is only for the bot's owner and the organisers")
    return bot


def own_bot(session: Session, settings: Settings, account: Account, typed: str, *, remote: bool) -> BotRow:
    """The account's bot of this name, made or brought out of retirement. Needs an exclusive transaction."""
    name = normalize("NFC", typed).strip()
    if not (name.isprintable() and name.strip(".") and len(name) <= MAX_BOT_NAME) or set(name) & set("/\\"):
        raise InputError(f"bad bot name {quote(name)}: give 1 to {MAX_BOT_NAME} printable characters, without slashes")
    bot = bots.named(session, f"{account.name}/{name}")
    if bot and bot.remote != remote:
        kind = "a remote" if bot.remote else "an uploaded"
        raise InputError(f"{bot.name} is {kind} bot: give this one another name (--name)")
    if bot is None or bot.retired:
        check_room_for_a_bot(session, settings, account, new=bot is None)
    if bot is None:
        bot = BotRow(name=f"{account.name}/{name}", owner=session.get_one(AccountRow, account.id), remote=remote)
        session.add(bot)
        session.flush()
    if bot.retired:
        bot.retired = False
        pools.mark_changed(session)
    return bot


def check_room_for_a_bot(session: Session, settings: Settings, account: Account, *, new: bool) -> None:
    if account.organiser:
        return
    owned = bots.submitted(session, account.id)
    if sum(not bot.retired for bot in owned) >= settings.quota_bots:
        raise ForbiddenError(
            f"an account may have {settings.quota_bots} bots: retire one, or upload a new version of one"
        )
    if new and len(owned) >= _RETIRED_PER_PLACE * settings.quota_bots:
        raise ForbiddenError(f"you have used {len(owned)} bot names, the limit: use one of them again")
