"""Choosing the ladders' next match from what is stored. arena/competition/ladder.py has the maths of the choice."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.ladder import Member, needs_games, next_table
from arena.referee.deals import new_secret
from arena.service.bots import versions
from arena.service.games import matches, tables
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import heartbeats, leases
from arena.service.jobs.kinds import seconds_used
from arena.service.ladders.benching import benched_ids
from arena.store.models import BotRow, JobRow, MatchRow, PoolRow, RatingRow, TableParticipantRow, TableRow, VersionRow
from arena.store.now import Now, now
from arena.store.packing import unpack_meetings

_log = logging.getLogger(__name__)

# A new fit, or a bot that comes online, wakes a resting ladder at once. These rests end by themselves for the sake of
# what nothing announces: the end of a remote bot's match in another pool, or a new worker with a sandbox.
_SHORT_REST_SECONDS = 3
_LONG_REST_SECONDS = 60
# After a match for a version has failed, it gets no other for this long, since that would probably fail too.
_PAUSE_AFTER_FAILURE_SECONDS = 3600


class _Choice(NamedTuple):
    urgency: tuple[float, float]
    """The lowest goes first."""
    pool: PoolRow
    versions: list[VersionRow]
    """The first is the version that the match is for."""
    deals: int


def plan_ladder_match(session: Session) -> MatchRow | None:
    """Plan one match, or return None if all ladders are at rest. This needs an exclusive transaction.

    The match is for the account that the ladders have served least of late, and for its least well rated bot.
    """
    with_ladders = select(PoolRow).where(PoolRow.ladder_target.is_not(None), PoolRow.ladder_rests_until <= Now())
    awake = session.scalars(with_ladders.order_by(PoolRow.id)).all()
    served = seconds_used(session, ("ladder",)) if awake else {}
    choices = [choice for pool in awake if (choice := _choose_unless_broken(session, pool, served))]
    if not choices:
        return None
    choice = min(choices, key=lambda choice: choice.urgency)
    (table_id,) = tables.create(
        session,
        "ladder",
        [[(version.bot.name, version) for version in choice.versions]],
        choice.deals,
        pool_id=choice.pool.id,
        secret=new_secret(),
        rated=True,
        account_id=choice.versions[0].bot.owner_id,
    )
    return matches.plan(session, session.get_one(TableRow, table_id), choice.deals)


def _choose_unless_broken(session: Session, pool: PoolRow, served: dict[int, float]) -> _Choice | None:
    """An unexpected error puts this ladder to rest, so that the other ladders and the tournaments go on."""
    try:
        with session.begin_nested():
            return _choose_or_rest(session, pool, served)
    except OperationalError:
        raise
    except Exception:
        _log.exception("the ladder of pool %d rests after an error", pool.id)
        pool.ladder_rests_until = now(session) + _LONG_REST_SECONDS
        return None


def _choose_or_rest(session: Session, pool: PoolRow, served: dict[int, float]) -> _Choice | None:
    """Return this ladder's most urgent match, or put the ladder to rest if it has nothing to play."""
    assert pool.ladder_target is not None
    on_ladder = {version.id: version for version in _versions_on_ladder(session, pool)}
    ratings = {row.version_id: row for row in session.scalars(select(RatingRow).where(RatingRow.pool_id == pool.id))}
    members = {version_id: _member(version, ratings.get(version_id)) for version_id, version in on_ladder.items()}
    in_need = {version_id for version_id, member in members.items() if needs_games(member, pool.ladder_target)}
    available = [members[version.id] for version in _available(session, list(on_ladder.values()))] if in_need else []
    waiting = in_need - _already_served(session, pool.id)

    def urgency(member: Member) -> tuple[float, float]:
        return served.get(on_ladder[member.id].bot.owner_id or 0, 0), -member.margin

    for bot in sorted((member for member in available if member.id in waiting), key=urgency):
        meetings = unpack_meetings(ratings[bot.id].meetings) if bot.id in ratings else {}
        games_against = {opponent_id: met.games for opponent_id, met in meetings.items()}
        if found := next_table(bot, available, games_against, pool.players, pool.ladder_target):
            table, deals = found
            return _Choice(urgency(bot), pool, [on_ladder[member.id] for member in table], deals)
    may_change_soon = waiting and _busy_remote_bots(session)
    pool.ladder_rests_until = now(session) + (_SHORT_REST_SECONDS if may_change_soon else _LONG_REST_SECONDS)
    return None


def _versions_on_ladder(session: Session, pool: PoolRow) -> list[VersionRow]:
    """Return the house bots, and the active versions that enter these rules and are not benched or quarantined."""
    excluded, rules = benched_ids(session, pool.id) | quarantined_ids(session), pool.pool.rules
    house = [versions.ensure_house_bot(session, name) for name in REVISIONS]
    entered = [version for version in versions.all_active(session) if version.bot.entered_games.admits(rules)]
    return house + [version for version in entered if version.id not in excluded]


def _available(session: Session, candidates: Sequence[VersionRow]) -> list[VersionRow]:
    """Return those of the versions that could start a match now."""
    has_sandbox = any(worker.sandboxed for worker in heartbeats.alive(session, "worker"))
    has_gateway, busy = bool(heartbeats.alive(session, "gateway")), _busy_remote_bots(session)

    def can_start(bot: BotRow) -> bool:
        if bot.remote:
            return has_gateway and bot.online and bot.id not in busy
        return has_sandbox or not bot.needs_sandbox

    return [version for version in candidates if can_start(version.bot)]


def _already_served(session: Session, pool_id: int) -> set[int]:
    """Return the ids of the versions for which a match is under way, is waiting to be retried, or failed lately."""
    first = select(TableParticipantRow.version_id).where(TableParticipantRow.position == 0)
    own = first.join(TableRow).join(MatchRow).join(JobRow).where(JobRow.kind == "ladder", TableRow.pool_id == pool_id)
    # A match that waits for a remote bot does not count, since it may wait for ever.
    waiting = (JobRow.state == "planned") & ~TableRow.remote
    failed = (JobRow.state == "failed") & (JobRow.lease_until > Now() - _PAUSE_AFTER_FAILURE_SECONDS)
    return set(session.scalars(own.where(leases.UNDER_WAY | waiting | failed)))


def _busy_remote_bots(session: Session) -> set[int]:
    return set(session.scalars(matches.bots_under_way().where(BotRow.remote)))


def _member(version: VersionRow, row: RatingRow | None) -> Member:
    if row is None:
        return Member(id=version.id, author=version.bot.untrusted_owner_id)
    rating = row.rating
    return Member(
        id=version.id,
        author=version.bot.untrusted_owner_id,
        elo=rating.elo,
        margin=(rating.high - rating.low) / 2,
        games=rating.games,
        comparable=rating.comparable,
        seconds_per_move=rating.seconds_per_move or 0,
    )
