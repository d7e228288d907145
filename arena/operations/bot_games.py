"""A bot's own games, for its owner."""

from dataclasses import dataclass

from arena.game.records import Fault, Record
from arena.game.replay import as_told_to
from arena.game.rules import Rules
from arena.operations.accounts import Account
from arena.operations.ownership import managed_bot
from arena.store import games
from arena.store.database import Store


@dataclass(frozen=True)
class LatestFault:
    rules: Rules
    version: int | None
    fault: Fault


def latest_fault(store: Store, reader: Account, name: str) -> LatestFault | None:
    with store.read() as session:
        found = games.latest(session, managed_bot(session, reader, name).id, "forfeited", 1)
    for record, seated_as in found:
        seat = record.names.index(seated_as)
        fault = next(fault for fault in record.faults if fault.seat == seat)
        return LatestFault(record.rules, record.versions[seat] if record.versions else None, fault)
    return None


def latest_games(store: Store, reader: Account, name: str, only: games.Only | None, limit: int) -> list[Record]:
    """Newest first, with what the bot wrote itself and nothing that its opponents did."""
    with store.read() as session:
        found = games.latest(session, managed_bot(session, reader, name).id, only, limit)
    return [as_told_to(record, record.names.index(seated_as)) for record, seated_as in found]
