"""What an owner can change about a bot."""

from collections.abc import Sequence

from arena.errors import InputError
from arena.service import pools
from arena.service.accounts import tokens
from arena.service.accounts.logins import Account
from arena.service.bots import versions as bots
from arena.service.ladders import benching as ladders
from arena.service.rankings.refit import refit_stale
from arena.service.submissions import validation as validations
from arena.service.submissions.ownership import check_room_for_a_bot, managed_bot
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import BotRow


def change_bot(
    store: Store,
    settings: Settings,
    account: Account,
    name: str,
    *,
    rules: Sequence[str] | None = None,
    players: Sequence[int] | None = None,
    active_version: int | None = None,
    retired: bool | None = None,
    unbench: bool = False,
) -> None:
    """None leaves a thing as it is. Tournaments under way keep the version that they started with."""
    with store.write(exclusive=True) as session:
        bot = managed_bot(session, account, name)
        change_entry(bot, rules, players)
        if active_version not in (None, bot.active_version):
            version = bots.version(session, bot.id, active_version or 0)
            status = validations.status(session, version.id) if version else None
            if status is None or status.state != "passed":
                raise InputError(f"{bot.name} has no version {active_version} that passed validation")
            bot.active_version = active_version
        if bot.retired and retired is False:
            check_room_for_a_bot(session, settings, account, new=False)
        if retired is not None:
            bot.retired = retired
        if retired:
            tokens.revoke(session, bot_id=bot.id)
        if unbench and (active := bots.active_version(session, bot)):
            ladders.forgive(session, active.id)
        pools.mark_changed(session)
    refit_stale(store)


def change_entry(bot: BotRow, rules: Sequence[str] | None, players: Sequence[int] | None) -> None:
    entry = bot.entry.changed(rules, players)
    bot.rules, bot.players = list(entry.rules), list(entry.players)
