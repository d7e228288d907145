"""Bots that play from their authors' machines: their tokens, who is online, and the way to them."""

import socket
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.hosting.bot_source import BotSource
from arena.referee.link import ArenaFailedError
from arena.remote.endpoint import Endpoint
from arena.remote.relay import RemoteBot
from arena.service import pools
from arena.service.accounts import tokens
from arena.service.accounts.logins import Account
from arena.service.bots import versions as bots
from arena.service.jobs import heartbeats
from arena.service.ladders import benching as ladders
from arena.service.submissions.manage import change_entry
from arena.service.submissions.ownership import own_bot
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store


class Dialler(NamedTuple):
    bot_id: int
    token_id: int


def enrol_remote_bot(
    store: Store,
    settings: Settings,
    account: Account,
    name: str,
    rules: Sequence[str] | None = None,
    players: Sequence[int] | None = None,
) -> tuple[str, str]:
    """Make the bot if it is new, and give it a token in place of any earlier one. Returns its name and the token."""
    with store.write(exclusive=True) as session:
        bot = own_bot(session, settings, account, name, remote=True)
        change_entry(bot, rules, players)
        if bot.active_version is None:
            bot.active_version = bots.add_version(session, bot, BotSource(bot.name)).number
        pools.mark_changed(session)
        tokens.revoke(session, bot_id=bot.id)
        return bot.name, tokens.issue(session, "bot", bot.name, account_id=account.id, bot_id=bot.id)


def bot_with_token(store: Store, token: str) -> Dialler | None:
    with store.read() as session:
        row = tokens.find(session, "bot", token)
        return Dialler(row.bot_id, row.id) if row and row.bot_id else None


def report_online(store: Store, token_ids: Mapping[int, int]) -> set[int]:
    """Given each connected bot's token, returns the tokens that are still valid."""
    with store.write() as session:
        arrived = bots.mark_online(session, list(token_ids), heartbeats.ALIVE_SECONDS)
        valid = tokens.still_valid(session, list(token_ids.values()))
    if arrived:
        with store.write(exclusive=True) as session:
            ladders.wake(session)
    return valid


def through_the_gateway(store: Store, settings: Settings, name: str, bot_id: int) -> RemoteBot:
    with store.read() as session:
        gateways = heartbeats.alive(session, "gateway")
    if not gateways:
        raise ArenaFailedError("no gateway is running")
    details = gateways[0].details
    if details["machine"] == socket.gethostname():
        endpoint = Endpoint(f"127.0.0.1:{details['local_port']}")
    else:
        address = settings.gateway_address or details["public_address"] or f"{details['machine']}:{details['port']}"
        endpoint = Endpoint.parse(address, details["tls"], settings.tls_ca)
    return RemoteBot(name, bot_id, endpoint, config.secret(store, "relay"), settings.grace_seconds)
