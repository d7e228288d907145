"""The standing ladders: switching them, planning their matches, and benching."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.ladder import TARGETS, Member, needs_games, next_table
from arena.competition.pool import Pool
from arena.errors import InputError
from arena.lab.validate import fault_reason as spell_fault
from arena.referee.deals import new_secret
from arena.service import pools
from arena.service.bots import versions as bots
from arena.service.games import blame as quarantines
from arena.service.games import tables
from arena.service.games.results import MatchResult
from arena.service.jobs import heartbeats
from arena.service.ladders import benching as ladders
from arena.service.rankings import ratings
from arena.service.scheduler import next_job as queue
from arena.store.database import Store
from arena.store.models import MatchRow, PoolRow, RatingRow, TableRow, VersionRow
from arena.store.now import now
from arena.store.packing import unpack_meetings

FAULTY_SHARE = 0.1

# A fit or a bot that comes online wakes a ladder at once. These are for what nothing announces: the end of a remote
# bot's match in another pool, or a new worker with a sandbox.
_WAITING_SECONDS = 3
_RESTING_SECONDS = 60


@dataclass(frozen=True)
class Ladder:
    pool: Pool
    target: int | None
    playing: bool = False


class _Choice(NamedTuple):
    urgency: tuple[float, float]
    pool: PoolRow
    versions: list[VersionRow]
    deals: int


def switch_ladder(store: Store, pool: Pool, target: int | None) -> Ladder:
    """`target` is the margin in Elo to play for, and None switches it off."""
    if target is not None and target not in TARGETS:
        raise InputError(f"a ladder's target is {TARGETS[0]} to {TARGETS[-1]} Elo, not {target}")
    if pool.control is None:
        raise InputError("a ladder needs a clock, or a bot that hangs would hold a worker for ever")
    with store.write(exclusive=True) as session:
        row = pools.ensure(session, pool)
        if target is None and row.ladder_target is None:
            others = "; ".join(str(other.pool) for other in ladders.switched_on(session)) or "none"
            raise InputError(f"no ladder is on for {pool}. Those that are on: {others}")
        row.ladder_target, row.ladder_rests_until = target, 0
    return Ladder(pool, target)


def all_ladders(store: Store) -> list[Ladder]:
    with store.read() as session:
        return [
            Ladder(row.pool, row.ladder_target, ladders.playing(session, row.id))
            for row in ladders.switched_on(session)
        ]


def plan_ladder_match(session: Session) -> MatchRow | None:
    """For the account that the ladders have served least of late, and of its bots the least known."""
    awake = ladders.awake(session)
    served = queue.seconds_used(session, ["ladder"]) if awake else {}
    choices = [choice for pool in awake if (choice := _choose(session, pool, served))]
    if not choices:
        return None
    _, pool, versions, deals = min(choices, key=lambda choice: choice.urgency)
    shared = {"pool_id": pool.id, "secret": new_secret(), "rated": True, "account_id": versions[0].bot.owner_id}
    (table_id,) = tables.create(session, "ladder", [[(v.bot.name, v) for v in versions]], deals, **shared)
    return queue.plan(session, session.get_one(TableRow, table_id), deals)


def note_conduct(session: Session, match: MatchRow, result: MatchResult) -> None:
    """A ladder match with too many faults is a strike, and one without wipes the slate."""
    for entrant in match.table.entrants:
        if (forfeits := result.forfeits[entrant.name]) <= FAULTY_SHARE * match.games_played:
            ladders.forgive(session, entrant.version_id, match.table.pool_id)
        elif entrant.version.bot.owner_id:
            fault = result.first_faults[entrant.name]
            reason = (
                f"It forfeited over {FAULTY_SHARE:.0%} of its games in {ladders.STRIKES_TO_BENCH} matches in a row, "
                f"the last time {forfeits:,} of {match.games_played:,}. The first was {spell_fault(fault)}"
            )
            ladders.strike(session, match.table.pool_id, entrant.version_id, reason, fault.output)


def _choose(session: Session, pool: PoolRow, served: dict[int, float]) -> _Choice | None:
    """Puts the ladder to rest if it has nothing to play."""
    assert pool.ladder_target is not None
    versions = {version.id: version for version in _entering(session, pool)}
    rated = {row.version_id: row for row in ratings.of_pool(session, pool.id)}
    members = {number: _member(version, rated.get(number)) for number, version in versions.items()}
    needy = {number for number, member in members.items() if needs_games(member, pool.ladder_target)}
    present = [members[version.id] for version in _present(session, list(versions.values()))] if needy else []
    waiting = needy - ladders.being_measured(session, pool.id)

    def urgency(member: Member) -> tuple[float, float]:
        return served.get(versions[member.id].bot.owner_id or 0, 0), -member.margin

    for bot in sorted((member for member in present if member.id in waiting), key=urgency):
        met = (
            {other: m.games for other, m in unpack_meetings(rated[bot.id].meetings).items()} if bot.id in rated else {}
        )
        if found := next_table(bot, present, met, pool.players, pool.ladder_target):
            return _Choice(urgency(bot), pool, [versions[member.id] for member in found[0]], found[1])
    soon = waiting and queue.remote_bots_playing(session)
    pool.ladder_rests_until = now(session) + (_WAITING_SECONDS if soon else _RESTING_SECONDS)
    return None


def _entering(session: Session, pool: PoolRow) -> Iterator[VersionRow]:
    out, rules = ladders.benched(session, pool.id) | quarantines.version_ids(session), pool.pool.rules
    yield from (bots.house_version(session, name) for name in REVISIONS)
    yield from (v for v in bots.active_versions(session) if v.bot.entry.admits(rules) and v.id not in out)


def _present(session: Session, versions: Sequence[VersionRow]) -> Iterator[VersionRow]:
    """Those that could sit down now."""
    sandbox = any(worker.sandboxed for worker in heartbeats.alive(session, "worker"))
    gateway, playing = bool(heartbeats.alive(session, "gateway")), queue.remote_bots_playing(session)
    for version in versions:
        bot = version.bot
        if (gateway and bot.online and bot.id not in playing) if bot.remote else (sandbox or not bot.stranger_id):
            yield version


def _member(version: VersionRow, rating: RatingRow | None) -> Member:
    if rating is None:
        return Member(version.id, version.bot.stranger_id)
    s = rating.standing
    margin = (s.high - s.low) / 2
    return Member(version.id, version.bot.stranger_id, s.elo, margin, s.games, s.comparable, s.seconds_per_move or 0)
