"""Remote bots, which play from their authors' machines: who is connected, and how a worker reaches one."""

import socket
from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import select, update

from arena.reasons import Code, Reason
from arena.referee.link import ArenaFailedError
from arena.remote.endpoint import Endpoint
from arena.remote.relay import RemoteBot
from arena.service import pools
from arena.service.accounts import tokens
from arena.service.jobs import heartbeats
from arena.settings import Settings
from arena.store import config
from arena.store.database import Store
from arena.store.models import BotRow
from arena.store.now import Now


class AuthenticatedBot(NamedTuple):
    """A remote bot that has shown a valid token to the gateway."""

    bot_id: int
    token_id: int


def bot_for_token(store: Store, token: str) -> AuthenticatedBot | None:
    with store.read() as session:
        row = tokens.find(session, "bot", token)
        return AuthenticatedBot(row.bot_id, row.id) if row and row.bot_id else None


def report_online(store: Store, token_ids: Mapping[int, int]) -> set[int]:
    """Record that exactly these bots are connected, and return the ids of those tokens that are still valid.

    The gateway calls this with each bot's id and the id of its token. A bot counts as online for as long as a
    heartbeat lasts, so all of them go offline if the gateway dies.
    """
    connected = BotRow.id.in_(list(token_ids))
    with store.write() as session:
        newly_online = session.scalar(select(BotRow.id).where(connected, ~BotRow.online).limit(1))
        change = update(BotRow).execution_options(synchronize_session=False)
        session.execute(change.where(BotRow.online_until > 0, ~connected).values(online_until=0))
        session.execute(change.where(connected).values(online_until=Now() + heartbeats.ALIVE_SECONDS))
        valid = tokens.still_valid(session, list(token_ids.values()))
    if newly_online:
        with store.write(exclusive=True) as session:
            pools.wake_ladders(session)
    return valid


def through_the_gateway(store: Store, settings: Settings, name: str, bot_id: int) -> RemoteBot:
    """Return a remote bot in the form that the referee can start. Raises ArenaFailedError without a gateway."""
    with store.read() as session:
        gateways = heartbeats.alive(session, "gateway")
    if not gateways:
        raise ArenaFailedError(Reason(Code.NO_GATEWAY))
    details = gateways[0].details
    if details["machine"] == socket.gethostname():
        endpoint = Endpoint(f"127.0.0.1:{details['local_port']}")
    else:
        address = settings.gateway_address or details["public_address"] or f"{details['machine']}:{details['port']}"
        endpoint = Endpoint.parse(address, details["tls"], settings.tls_ca)
    return RemoteBot(name, bot_id, endpoint, config.secret(store, "relay"), settings.grace_seconds)
