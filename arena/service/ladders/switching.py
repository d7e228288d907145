"""Switching a pool's ladder on and off, and listing the ladders that are on."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.ladder import DEFAULT_TARGET
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.errors import InputError
from arena.game.rules import Rules
from arena.messages import Message, joined
from arena.reasons import Code, Reason
from arena.service import pools, staff_log
from arena.service.permissions import Actor, Right, access_to, require
from arena.service.rankings.reports import pools_with_a_playing_ladder
from arena.store import config
from arena.store.database import Store
from arena.store.models import DEFAULT_CONTEST_ID, PoolRow

FIRST_LADDERS = Rules("duel", 2), Rules("classic", 4)
# The config has this key once the default contest's ladders have been chosen, by anyone.
_KEY = "first_ladders"


@dataclass(frozen=True)
class Ladder:
    pool: Pool
    target: int | None
    playing: bool = False


def switch_ladder(store: Store, actor: Actor, pool: Pool, target: int | None, contest: str = DEFAULT_CONTEST) -> Ladder:
    """Let the ladder play until every rating is known to within `target` Elo. A target of None switches it off."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        access.require_not_archived()
        if pool.control is None:
            raise InputError("a ladder needs a clock, or a bot that hangs would hold a worker for ever")
        row = pools.ensure(session, pool, access.contest.id)
        if target is None and row.ladder_target is None:
            pools_on = [str(other.pool) for other in _switched_on(session, access.contest.id)]
            others = joined(pools_on or [Message("none")], Message("{first}; {second}"))
            raise InputError("no ladder is on for {pool}. Those that are on: {others}", pool=pool, others=others)
        row.ladder_target, row.ladder_rests_until = target, 0
        pools.mark_changed(session, row.id)  # Its ranking begins with the house bots' games.
        act = Reason(Code.SET_LADDER, ladder=pool.as_reason(), target=target or Reason(Code.SWITCHED_OFF))
        staff_log.record(session, access, act)
        if access.contest.id == DEFAULT_CONTEST_ID:
            config.put(session, _KEY, "chosen")
    return Ladder(pool, target)


def switch_on_first_ladders(store: Store, actor: Actor) -> None:
    """Switch on the ladders that a new arena starts with, unless anyone has made a choice about its ladders."""
    require(actor, Right.OPERATE)
    with store.write(exclusive=True) as session:
        if config.get(session, _KEY) is None:
            config.put(session, _KEY, "automatic")
            for rules in FIRST_LADDERS:
                pools.ensure(session, Pool(rules), DEFAULT_CONTEST_ID).ladder_target = DEFAULT_TARGET


def are_as_they_began(session: Session) -> bool:
    """Say whether the default contest has the ladders that a new arena starts with, which nobody has asked for."""
    return config.get(session, _KEY) == "automatic"


def all_ladders(store: Store, actor: Actor, contest: str = DEFAULT_CONTEST) -> list[Ladder]:
    with store.read() as session:
        access, playing = access_to(session, actor, contest), pools_with_a_playing_ladder(session)
        return [
            Ladder(row.pool, row.ladder_target, row.id in playing) for row in _switched_on(session, access.contest.id)
        ]


def _switched_on(session: Session, contest_id: int) -> Sequence[PoolRow]:
    with_ladders = select(PoolRow).where(PoolRow.contest_id == contest_id, PoolRow.ladder_target.is_not(None))
    return session.scalars(with_ladders.order_by(PoolRow.players, PoolRow.id)).all()
