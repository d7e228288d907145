"""Remote bots, which play from their authors' machines: who is connected, and how a worker reaches one."""

import socket
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from arena.reasons import Code, Reason
from arena.referee.link import ArenaFailedError
from arena.remote.endpoint import Endpoint
from arena.remote.relay import RemoteBot
from arena.service import pools
from arena.service.accounts import tokens
from arena.service.jobs import heartbeats
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store, cause_of
from arena.store.models import BotRow
from arena.store.now import Now


class AuthenticatedBot(NamedTuple):
    """A remote bot that has shown a valid token to the gateway."""

    bot_id: int
    token_id: int


class HeldBot(NamedTuple):
    """A remote bot that is connected to a gateway."""

    bot_id: int
    token_id: int
    is_new: bool
    """Whether the gateway reports this connection for the first time."""


class BotsToDrop(NamedTuple):
    """The ids of the bots whose connections a gateway should end."""

    revoked: set[int]
    moved: set[int]
    """These have connected to another gateway since."""


def bot_for_token(store: Store, token: str) -> AuthenticatedBot | None:
    with store.read() as session:
        row = tokens.find(session, "bot", token)
        return AuthenticatedBot(row.bot_id, row.id) if row and row.bot_id else None


def report_online(store: Store, gateway: str, held: Sequence[HeldBot]) -> BotsToDrop:
    """Record that the named gateway holds exactly these bots. A bot's newest connection is the one that counts.

    A bot is online for as long as a heartbeat lasts, so all of a gateway's bots go offline if it dies.
    """
    connected, here = BotRow.id.in_([bot.bot_id for bot in held]), BotRow.gateway == gateway
    is_new = BotRow.id.in_([bot.bot_id for bot in held if bot.is_new])
    with store.write() as session:
        newly_online = session.scalar(select(BotRow.id).where(connected, ~BotRow.online).limit(1))
        change = update(BotRow).execution_options(synchronize_session=False)
        session.execute(change.where(here, BotRow.online_until > 0, ~connected).values(online_until=0))
        claim = change.where(connected, here | is_new | ~BotRow.online).returning(BotRow.id)
        kept = set(session.scalars(claim.values(gateway=gateway, online_until=Now() + heartbeats.ALIVE_SECONDS)))
        valid = tokens.still_valid(session, [bot.token_id for bot in held])
    if newly_online:
        with store.write(exclusive=True) as session:
            pools.wake_ladders(session)
    return BotsToDrop(
        revoked={bot.bot_id for bot in held if bot.token_id not in valid}, moved={bot.bot_id for bot in held} - kept
    )


def through_the_gateway(store: Store, settings: Settings, name: str, bot_id: int) -> RemoteBot:
    """Return a remote bot in the form that the referee can start. Starting it without a gateway is our failure."""
    locate = partial(_gateway_of, store, settings, bot_id)
    return RemoteBot(name, bot_id, locate, config.secret(store, "relay"), settings.grace_seconds)


def _gateway_of(store: Store, settings: Settings, bot_id: int) -> Endpoint:
    """Return the gateway that holds the bot or held it last, or if that one is gone, the first by name."""
    try:
        with store.read() as session:
            gateways, holder = heartbeats.alive(session, "gateway"), session.get_one(BotRow, bot_id).gateway
    except OperationalError as error:
        raise ArenaFailedError(Reason(Code.DATABASE_FAILED, detail=cause_of(error))) from None
    if not gateways:
        raise ArenaFailedError(Reason(Code.NO_GATEWAY))
    details = min(gateways, key=lambda gateway: (gateway.name != holder, gateway.name)).details
    if details["machine"] == socket.gethostname():
        return Endpoint(f"127.0.0.1:{details['local_port']}")
    address = settings.gateway_address or details["public_address"] or f"{details['machine']}:{details['port']}"
    return Endpoint.parse(address, details["tls"], settings.tls_ca)
