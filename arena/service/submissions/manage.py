"""What an owner can change about a bot: the games that it enters, its active version, retiring and unbenching it."""

from collections.abc import Sequence

from arena.service import pools
from arena.service.accounts import tokens
from arena.service.bots import activations, versions
from arena.service.bots.lookup import managed_bot
from arena.service.ladders.benching import wipe_strikes
from arena.service.permissions import Actor
from arena.service.rankings.refit import relist_bot
from arena.service.submissions.activation import activate_chosen
from arena.service.submissions.quotas import check_room_for_a_bot
from arena.settings import Settings
from arena.store.database import Store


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
) -> None:
    """Change whatever is not given as None. Tournaments that are under way keep the version that they started with."""
    with store.write(exclusive=True) as session:
        bot = managed_bot(session, actor, name)
        assert bot.owner_id is not None
        before = bot.entered_games, bot.active_version, bot.retired
        bot.entered_games = bot.entered_games.changed(rules, players)
        if active_version is not None and active_version != bot.active_version:
            activate_chosen(session, bot, active_version)
        if bot.retired and retired is False:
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
