"""Submitting a bot, as an upload or as a remote bot. The forms, the API and the commands all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.bots import MAX_BOT_NAME
from arena.errors import InputError
from arena.hosting.archive import notes_on_upload, read_upload
from arena.hosting.bot_names import name_of
from arena.hosting.bot_source import BotSource
from arena.reasons import Code, Reason
from arena.service.accounts import tokens
from arena.service.bots import activations, versions
from arena.service.bots.lookup import bot_named
from arena.service.permissions import Account, Actor, require_account
from arena.service.rankings.refit import relist_bot
from arena.service.submissions import quotas
from arena.service.submissions.validation import request_validation
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import AccountRow, BotRow
from arena.text import quote


@dataclass(frozen=True)
class Upload:
    filename: str
    data: bytes
    name: str | None = None
    """By default the bot is named by its bot.toml, or else after the file."""
    rules: Sequence[str] | None = None
    """`rules` and `players` are the games that the bot is to enter. None keeps what it enters now."""
    players: Sequence[int] | None = None


def submit_bot(store: Store, actor: Actor, settings: Settings, upload: Upload) -> tuple[str, int]:
    """Store a new version with a job to validate it, and return the bot's name and the version's number."""
    account = require_account(actor)
    files = read_upload(upload.filename, upload.data)
    default_name = name_of(files, upload.filename)  # This also checks bot.toml, so it is not skipped.
    source, notes = BotSource(upload.name or default_name, files=files), notes_on_upload(upload.data)
    with store.write(exclusive=True) as session:
        quota_mib = quotas.check_room_for_an_upload(session, settings, account, files)
        bot = _own_bot(session, settings, account, source.name, remote=False)
        entered = bot.entered_games.changed(upload.rules, upload.players)
        # An active version goes on entering what it does now, in case this one fails.
        if bot.active_version is None:
            bot.entered_games = entered
        version = versions.add(session, bot, source)
        validation = request_validation(session, version, entered)
        validation.quota_mib, validation.notes = quota_mib, notes
        if version.number == 1 and (similar := _similar_name(session, bot)):
            validation.notes = [*notes, Reason(Code.NEW_BOT, similar=similar)]
        return bot.name, version.number


def enrol_remote_bot(
    store: Store,
    actor: Actor,
    settings: Settings,
    name: str,
    rules: Sequence[str] | None = None,
    players: Sequence[int] | None = None,
) -> tuple[str, str]:
    """Make the bot if it is new, and give it a token in place of any earlier one. Returns its name and the token."""
    account = require_account(actor)
    with store.write(exclusive=True) as session:
        bot = _own_bot(session, settings, account, name, remote=True)
        entered = bot.entered_games.changed(rules, players)
        if bot.active_version is None or bot.retired or entered != bot.entered_games:
            bot.active_version = bot.active_version or versions.add(session, bot, BotSource(bot.name)).number
            bot.entered_games, bot.retired = entered, False
            activations.record(session, bot)
            relist_bot(session, bot.id)
        tokens.revoke(session, bot_id=bot.id)
        return bot.name, tokens.issue(session, "bot", bot.name, account_id=account.id, bot_id=bot.id)


def _own_bot(session: Session, settings: Settings, account: Account, typed_name: str, *, remote: bool) -> BotRow:
    """Return the account's bot of this name, which is made if need be."""
    name = normalize("NFC", typed_name).strip()
    if not (name.isprintable() and name.strip(".") and len(name) <= MAX_BOT_NAME) or set(name) & set("/\\"):
        raise InputError(f"bad bot name {quote(name)}: give 1 to {MAX_BOT_NAME} printable characters, without slashes")
    bot = bot_named(session, f"{account.name}/{name}")
    if bot and bot.remote != remote:
        kind = "a remote" if bot.remote else "an uploaded"
        raise InputError(f"{bot.name} is {kind} bot: give this one another name (--name)")
    quotas.check_room_for_a_bot(session, settings, account, account.id, bot)
    if bot is None:
        bot = BotRow(name=f"{account.name}/{name}", owner=session.get_one(AccountRow, account.id), remote=remote)
        session.add(bot)
        session.flush()
    return bot


def _similar_name(session: Session, bot: BotRow) -> str | None:
    """Return the name of the owner's uploaded bot that this one may have been meant for, as "mybot (1)" for "mybot"."""
    others = select(BotRow.name).where(BotRow.owner_id == bot.owner_id, BotRow.id != bot.id, ~BotRow.remote)
    own, names = (
        bot.name.partition("/")[2].lower(),
        {name.partition("/")[2].lower(): name for name in session.scalars(others)},
    )
    near = get_close_matches(own, names, n=1, cutoff=0.8) or [name for name in names if own.startswith(name)]
    return names[near[0]] if near else None
