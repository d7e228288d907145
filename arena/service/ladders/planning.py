"""Planning the ladders' heats. arena/competition/ladder.py chooses each table."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, inf
from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from arena.competition.heats import SHORT_HEAT_SECONDS, Heat, HeatLimits, OpenTable
from arena.competition.ladder import Member, next_table
from arena.referee.deals import new_secret
from arena.service.games import matches, tables
from arena.service.jobs.worker_memory import heat_memory_mib
from arena.service.ladders.field import Field, stage_of
from arena.store.database import Locked
from arena.store.models import JobRow, PoolRow
from arena.store.now import Now, now

_log = logging.getLogger(__name__)

# A new fit, or a bot that comes online, wakes a resting ladder at once. These rests end by themselves for the sake of
# what nothing announces: the end of a remote bot's heat in another pool, or a new worker with a sandbox.
_SHORT_REST_SECONDS = 3
_LONG_REST_SECONDS = 60
_FEWEST_TABLES = 4

_T = TypeVar("_T")


class LadderPlanner:
    """Plans the ladders' heats of one round of the scheduler, for which it reads each ladder only once."""

    def __init__(self, session: Locked, slots: int) -> None:
        self._session, self._slots = session, slots
        self._fields: list[Field] | None = None

    def plan_heat(self, *, for_whom: Callable[[Member], bool]) -> JobRow | None:
        """Plan a heat for the most urgent bots of one ladder. Return None if there are none, or they are not wanted."""
        if self._fields is None:
            awake = select(PoolRow).where(PoolRow.ladder_target.is_not(None), PoolRow.ladder_rests_until <= Now())
            pools = self._session.scalars(awake.order_by(PoolRow.id)).all()
            read = [self._unless_broken(pool, partial(Field, self._session, pool)) for pool in pools]
            self._fields = list(filter(None, read))
        while self._fields:
            for served in [field for field in self._fields if not field.waiting]:
                self._rest(served.pool, _SHORT_REST_SECONDS if served.awaits_a_remote_bot else _LONG_REST_SECONDS)
                self._fields.remove(served)
            field = min(self._fields, key=lambda field: field.urgency(field.waiting[0]), default=None)
            if field is None or not for_whom(field.waiting[0]):
                return None
            if job := self._unless_broken(field.pool, partial(self._plan_heat_of, field)):
                return job
        return None

    def _plan_heat_of(self, field: Field) -> JobRow | None:
        """Give the first waiting bot a table, and then as many of its kind as fit. Each leaves `field.waiting`."""
        first = field.waiting[0]
        # A first rating should come soon, and a house bot's heat should soon make way.
        seconds = SHORT_HEAT_SECONDS if first.house or not first.placed else inf
        heat = Heat(field.costs, HeatLimits(heat_memory_mib(self._session), play_seconds=seconds))
        alike = [bot for bot in field.waiting if stage_of(bot) == stage_of(first)]
        most_tables = max(ceil(len(alike) / self._slots), _FEWEST_TABLES)
        chosen: list[tuple[list[Member], int]] = []
        for bot in alike:
            if chosen and (len(chosen) >= most_tables or heat.seconds_left <= 0 or not heat.has_room_for([bot.name])):
                break
            if chosen and (bot.remote or field.costs.is_slow([bot.name]) != field.costs.is_slow([first.name])):
                continue
            others = [other for other in field.available if not (chosen and other.remote)]
            found = next_table(bot, others, field.games_against(bot), field.costs, field.target, started=heat.bots)
            names = tuple(member.name for member in found[0]) if found else ()
            if chosen and not heat.has_room_for(names):
                continue
            field.waiting.remove(bot)
            if found is None and not chosen:
                return None
            if found:
                chosen.append(found)
                heat.add_table(OpenTable(len(chosen), names, found[1]))
                if remote := {member.id for member in found[0] if member.remote}:
                    for each in self._fields or ():
                        each.mark_busy(remote)
                    break  # Its round trips would hold up every other table.
        return self._store_heat(field, chosen)

    def _store_heat(self, field: Field, chosen: Sequence[tuple[list[Member], int]]) -> JobRow:
        deals_by_table = {}
        for table, deals in chosen:
            versions = [field.versions[member.id] for member in table]
            (table_id,) = tables.create(
                self._session,
                "ladder",
                [[(version.bot.key, version) for version in versions]],
                deals,
                pool_id=field.pool.id,
                secret=new_secret(),
                rated=True,
                team_id=versions[0].bot.owner_id,
            )
            deals_by_table[table_id] = deals
        return matches.plan_heat(self._session, deals_by_table)

    def _unless_broken(self, pool: PoolRow, action: Callable[[], _T]) -> _T | None:
        """An unexpected error puts this ladder to rest, so that the other ladders and the tournaments go on."""
        try:
            with self._session.begin_nested():
                return action()
        except OperationalError:
            raise
        except Exception:
            _log.exception("the ladder of pool %d rests after an error", pool.id)
            self._rest(pool, _LONG_REST_SECONDS)
            self._fields = [field for field in self._fields or () if field.pool is not pool]
            return None

    def _rest(self, pool: PoolRow, seconds: float) -> None:
        pool.ladder_rests_until = now(self._session) + seconds
