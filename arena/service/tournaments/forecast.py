"""How large a tournament will be, and how long it will take."""

from dataclasses import dataclass
from math import ceil

from sqlalchemy.orm import Session

from arena.competition.duration import estimate_seconds, spell_duration
from arena.competition.terms import Terms
from arena.errors import InputError
from arena.service.jobs import heartbeats
from arena.service.scheduler import next_job as queue
from arena.service.tournaments.lineup import Field
from arena.store.models import PoolRow


@dataclass(frozen=True)
class Forecast:
    """With the bots that are ready now. Tables of one author's bots are counted, though they will not play."""

    bots: list[str]
    tables: int
    games: int
    seconds: int
    notes: list[str]

    def __str__(self) -> str:
        tables = f"{self.tables:,} table{'s' * (self.tables != 1)}"
        size = f"{len(self.bots)} bots, {tables}, {self.games:,} games"
        return f"{size}, {spell_duration(self.seconds)}" if self.games else size


def forecast(session: Session, pool: PoolRow, terms: Terms, field: Field, spare_slots: int = 1) -> Forecast:
    """`spare_slots` is how many matches will be played at once if no worker is running now."""
    notes = field.refused + field.left_out
    names, seats = [bot.name for bot in field.bots], pool.players
    try:
        tables = terms.table_count(len(names), field.challengers, seats)
    except InputError as error:
        return Forecast(names, 0, 0, 0, [f"As things stand it cannot start: {error}", *notes])
    versions, recent = [bot.version.id for bot in field.bots], queue.recent_matches(session, pool.id)
    seconds = estimate_seconds(tables, terms.deals, seats, versions, field.challengers, recent)
    slots = heartbeats.slots(session, "worker") or spare_slots
    return Forecast(names, tables, tables * terms.deals * seats, ceil(seconds / slots), notes)
