"""What a team can change about a bot: the games that it enters, its active version, and whether it plays at all."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from arena.competition.bot_kind import BotKind
from arena.competition.entered_games import EnteredGames
from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import ForbiddenError, InputError
from arena.hosting.bot_source import BotSource
from arena.reasons import Code, Reason
from arena.service import pools, staff_log
from arena.service.accounts import tokens
from arena.service.bots import activations, versions
from arena.service.bots.lookup import managed_bot
from arena.service.ladders.benching import wipe_strikes
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.rankings.refit import relist_bot
from arena.service.submissions.activation import activate_chosen
from arena.service.submissions.quotas import check_room_for_a_bot, check_room_for_an_upload
from arena.service.submissions.validation import request_validation
from arena.service.teams import entries
from arena.settings import Settings
from arena.store.database import Locked, Store
from arena.store.models import BotRow, ValidationRow, VersionRow


def change_bot(
    store: Store,
    actor: Actor,
    settings: Settings,
    name: str,
    *,
    rules: Sequence[str] | None = None,
    players: Sequence[int] | None = None,
    active_version: int | None = None,
    retired: bool | None = None,
    unbench: bool = False,
    entry: bool | None = None,
    kind: BotKind | None = None,
    contest: str = DEFAULT_CONTEST,
) -> None:
    """Change whatever is not given as None. Tournaments that are under way keep the version that they started with."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        bot = managed_bot(session, access, name, Right.MANAGE_BOT)
        assert bot.owner_id is not None
        access.require_not_archived()
        if bot.owner_id != access.team_id:
            staff_log.record(session, access, Reason(Code.CHANGED_BOT, bot=bot.named))
        if retired is False or entry:
            refuse_if_barred(bot)
        change_kind(session, access, bot, kind)
        if entry or (entry is False and entries.present_bot_id(session, bot.owner_id) == bot.id):
            entries.name_entry(session, bot.owner_id, bot.id if entry else None)
        before = bot.entered_games, bot.active_version, bot.retired
        is_asked = rules is not None or players is not None
        wanted = games_to_enter(access, bot, rules, players) if is_asked else bot.entered_games
        if active_version is not None and active_version != bot.active_version:
            activate_chosen(session, bot, active_version)
        if (wanted, bot.active_version) != before[:2]:
            _enter(session, settings, access, bot, wanted, on_purpose=wanted != before[0])
        if bot.retired and retired is False:
            _require_code(session, bot)
            check_room_for_a_bot(session, settings, actor, bot.owner_id, bot)
        if retired is not None:
            bot.retired = retired
        if retired:
            tokens.revoke(session, bot_id=bot.id)
        if unbench and (active := versions.active(session, bot)):
            wipe_strikes(session, active.id)
            pools.wake_ladders(session)
        if (bot.entered_games, bot.active_version, bot.retired) != before:
            activations.record(session, bot)
            relist_bot(session, bot.id)


def games_to_enter(
    access: Access, bot: BotRow, rules: Sequence[str] | None, players: Sequence[int] | None
) -> EnteredGames:
    """Return the contest's game if it names one. Otherwise, None keeps what the bot enters now."""
    if game := access.contest.game:
        access.require_its_game(EnteredGames().changed(rules, players).admits)
        return EnteredGames((game.name,), (game.players,))
    return bot.entered_games.changed(rules, players)


def _enter(
    session: Locked, settings: Settings, access: Access, bot: BotRow, wanted: EnteredGames, *, on_purpose: bool
) -> None:
    """Enter the games in which the active version was validated. For any others, its files become a new version."""
    active = versions.active(session, bot)
    validation = session.get(ValidationRow, active.id) if active else None
    if active is None or validation is None or set(wanted.games()) <= set(validation.entered_games.games()):
        bot.entered_games = wanted
    elif on_purpose:
        _require_code(session, bot)
        _validate_again(session, settings, access, active, wanted)
    else:  # An earlier version has been made active.
        bot.entered_games = validation.entered_games


def _validate_again(
    session: Locked, settings: Settings, access: Access, version: VersionRow, entered: EnteredGames
) -> None:
    bot = version.bot
    waiting = versions.awaiting_verdicts(session, VersionRow.bot_id == bot.id)
    if any((row.version.digest, row.entered_games) == (version.digest, entered) for row in waiting):
        return
    if waiting:  # The copy would be newer, and replace it.
        raise InputError("a new version of {bot} is being validated: wait for its verdict", bot=bot.name)
    refuse_if_barred(bot)
    source = BotSource(bot.name, files=versions.source_of(session, version, bot.name).files)
    quota_mib = check_room_for_an_upload(session, settings, access.actor, bot.owner_id or 0, source.files)
    copy = versions.add(session, bot, source, version.uploader_id, version.message)
    request_validation(session, copy, entered).quota_mib = quota_mib


def _require_code(session: Session, bot: BotRow) -> None:
    if (active := versions.active(session, bot)) and active.deleted:
        raise InputError(
            "the files of version {number} of {bot} are deleted: make another version active, or upload a new one",
            number=active.number,
            bot=bot.name,
        )


def refuse_if_barred(bot: BotRow) -> None:
    if bot.barred:
        raise ForbiddenError(
            "{bot} is barred, until staff lift that. Their reason: {barred}", bot=bot.name, barred=bot.barred
        )


def change_kind(session: Locked, access: Access, bot: BotRow, kind: BotKind | None) -> None:
    """Make a bot a staff bot or a contestant. None leaves it as it is."""
    if kind in (None, bot.kind):
        return
    access.require(Right.RUN_CONTEST)
    if kind == "secret":
        raise InputError("{bot} is known already, so it cannot become secret: upload it under a new name", bot=bot.name)
    assert kind is not None
    bot.kind = kind
    staff_log.record(session, access, Reason(Code.CHANGED_KIND, bot=bot.named, kind=kind))
    relist_bot(session, bot.id)
    pools.recheck_milestones(session, access.contest.id)
