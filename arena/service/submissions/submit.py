"""Submitting a bot, as an upload or as a remote bot. The forms, the API and the commands all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.bot_kind import BotKind
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import ForbiddenError, InputError
from arena.hosting.archive import notes_on_upload, read_upload
from arena.hosting.bot_names import checked_bot_name, name_of, without_copy_marks
from arena.hosting.bot_source import BotSource
from arena.hosting.bundle import Files
from arena.hosting.code_files import fingerprint
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.service.accounts import tokens
from arena.service.bots import activations, versions
from arena.service.bots.lookup import bot_named
from arena.service.permissions import Access, Account, Actor, Right, access_to, require_account
from arena.service.rankings.refit import relist_bot
from arena.service.submissions import quotas
from arena.service.submissions.manage import change_kind, games_to_enter, refuse_if_barred
from arena.service.submissions.validation import request_validation, state_of
from arena.service.teams.membership import own_membership
from arena.service.teams.names import skeleton
from arena.service.teams.withheld_names import WithheldNames, removed_from
from arena.settings import Settings
from arena.store.database import Locked, Store
from arena.store.models import DEFAULT_CONTEST_ID, BotRow, TeamRow, ValidationRow, VersionRow

MAX_MESSAGE = 500


@dataclass(frozen=True)
class Upload:
    filename: str
    data: bytes
    name: str | None = None
    """By default the bot is named by its bot.toml, or else after the file."""
    rules: Sequence[str] | None = None
    """`rules` and `players` are the games that the bot is to enter. None keeps what it enters now."""
    players: Sequence[int] | None = None
    kind: BotKind | None = None
    """Only staff may choose. Outside the default contest, their new bots are secret unless they say otherwise."""
    message: str | None = None
    if_changed: bool = False
    """Whether to make no new version if the latest one has the same files and enters the same games."""


class Submitted(NamedTuple):
    bot: str
    number: int
    unchanged: bool


def submit_bot(
    store: Store, actor: Actor, settings: Settings, upload: Upload, contest: str = DEFAULT_CONTEST
) -> Submitted:
    """Store a new version with a job to validate it."""
    account = require_account(actor)
    if account.upload_only and upload.kind:
        raise ForbiddenError("a token for uploading cannot choose a bot's kind")
    message = _checked_message(upload.message or "")
    files = read_upload(upload.filename, upload.data)
    default_name = without_copy_marks(name_of(files, upload.filename))  # This also checks bot.toml.
    source, notes = BotSource(upload.name or default_name, files=files), notes_on_upload(upload.data)
    source.check_settings()
    _refuse_barred_code(store, account, contest, files)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        team = own_membership(session, access).team
        bot = _own_bot(session, settings, access, team, source.name, upload.kind, remote=False)
        entered = games_to_enter(access, bot, upload.rules, upload.players)
        if upload.if_changed and (same := _unchanged_version(session, bot, source, entered)):
            return Submitted(bot.name, same.number, unchanged=True)
        quota_mib = quotas.check_room_for_an_upload(session, settings, actor, team.id, files)
        # An active version goes on entering what it does now, in case this one fails.
        if bot.active_version is None:
            bot.entered_games = entered
        version = versions.add(session, bot, source, account.id, message)
        validation = request_validation(session, version, entered)
        validation.quota_mib, validation.notes = quota_mib, notes
        if version.number == 1 and (similar := _similar_bot(session, bot)):
            validation.notes = [*notes, Reason(Code.NEW_BOT, similar=similar.named)]
        return Submitted(bot.name, version.number, unchanged=False)


def enrol_remote_bot(
    store: Store,
    actor: Actor,
    settings: Settings,
    name: str,
    rules: Sequence[str] | None = None,
    players: Sequence[int] | None = None,
    contest: str = DEFAULT_CONTEST,
) -> tuple[str, str]:
    """Make the bot if it is new, and give it a token in place of any earlier one. Returns its name and the token."""
    account = require_account(actor)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        bot = _own_bot(session, settings, access, own_membership(session, access).team, name, None, remote=True)
        entered = games_to_enter(access, bot, rules, players)
        if bot.active_version is None or bot.retired or entered != bot.entered_games:
            bot.active_version = (
                bot.active_version or versions.add(session, bot, BotSource(bot.name), account.id).number
            )
            bot.entered_games, bot.retired = entered, False
            activations.record(session, bot)
            relist_bot(session, bot.id)
        tokens.revoke(session, bot_id=bot.id)
        return bot.name, tokens.issue(session, "bot", account_id=account.id, bot_id=bot.id)


def _refuse_barred_code(store: Store, account: Account, contest: str, files: Files) -> None:
    """Only the account's and its team's barred bots count, since two teams may have begun from the same starter."""
    with store.read(patient=True) as session:
        access = access_to(session, account, contest)
        own = (BotRow.owner_id == (access.team_id or 0)) | (VersionRow.uploader_id == account.id)
        barred = select(VersionRow).join(BotRow).where(BotRow.contest_id == access.contest.id, own)
        for version in session.scalars(barred.where(BotRow.barred.is_not(None), ~VersionRow.deleted)).all():
            if fingerprint(versions.source_of(session, version, "").files) == (fingerprint(files) or None):
                raise ForbiddenError(
                    "this is the code of {bot}, which is barred until staff lift that. Their reason: {barred}",
                    bot=version.bot.name,
                    barred=version.bot.barred,
                )


def _checked_message(typed: str) -> str | None:
    """Return the message on one line, so that a commit's whole message will do."""
    message = " ".join(typed.split())
    if len(message) > MAX_MESSAGE or not message.isprintable():
        raise InputError("a message has up to {limit} printable characters", limit=MAX_MESSAGE)
    return message or None


def _unchanged_version(session: Session, bot: BotRow, source: BotSource, entered: EnteredGames) -> VersionRow | None:
    """Return the bot's latest version if uploading this again could bring nothing new."""
    latest = next(iter(versions.newest_first(session, bot.id, limit=1)), None)
    validation = session.get(ValidationRow, latest.id) if latest else None
    if not (latest and validation) or latest.deleted or bot.retired or state_of(validation) == "error":
        return None
    return latest if (latest.digest, validation.entered_games) == (source.digest, entered) else None


def _own_bot(
    session: Locked,
    settings: Settings,
    access: Access,
    team: TeamRow,
    typed_name: str,
    kind: BotKind | None,
    *,
    remote: bool,
) -> BotRow:
    """Return the team's bot of this name, which is made if need be."""
    name, is_staff = f"{team.name}/{checked_bot_name(typed_name)}", access.may(Right.RUN_CONTEST)
    if kind not in (None, "contestant"):
        access.require(Right.RUN_CONTEST)
    bot = bot_named(session, name, team.contest_id)
    if bot and (bot.owner_id != team.id or (bot.kind != "contestant" and not is_staff)):
        raise ForbiddenError("the name {name} is not free: give this bot another (--name)", name=name)
    if bot and bot.remote != remote:
        what = Message("a remote bot") if bot.remote else Message("an uploaded bot")
        raise InputError("{bot} is {what}: give this one another name (--name)", bot=bot.name, what=what)
    if bot:
        refuse_if_barred(bot)
        change_kind(session, access, bot, kind)
    if bot is None and WithheldNames(session).has(removed_from(team.id), skeleton(name.partition("/")[2])):
        raise ForbiddenError("staff have withdrawn the name {name}: choose another", name=name)
    quotas.check_room_for_a_bot(session, settings, access.actor, team.id, bot)
    if bot is None:
        kind = kind or ("secret" if is_staff and team.contest_id != DEFAULT_CONTEST_ID else "contestant")
        session.add(bot := BotRow(name=name, contest_id=team.contest_id, owner=team, remote=remote, kind=kind))
        session.flush()
    return bot


def _similar_bot(session: Session, bot: BotRow) -> BotRow | None:
    """Return the owner's uploaded bot that this one may have been meant for, as "mybot2" for "mybot"."""
    others = select(BotRow).filter_by(owner_id=bot.owner_id, remote=False, kind=bot.kind).where(BotRow.id != bot.id)
    by_name = {other.name.partition("/")[2].lower(): other for other in session.scalars(others)}
    own = bot.name.partition("/")[2].lower()
    near = get_close_matches(own, by_name, n=1, cutoff=0.8) or [name for name in by_name if own.startswith(name)]
    return by_name[near[0]] if near else None
