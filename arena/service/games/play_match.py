"""How a worker plays a stored match: loading its bots, running the referee, and committing the games once."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.game.records import Record
from arena.hosting.bot_source import BotSource
from arena.hosting.sandbox.setup import require_that_bots_can_start
from arena.lab.memory_need import MemoryNeed
from arena.rating.match_statistics import MatchStatistics
from arena.referee.deals import Dealer
from arena.referee.link import RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.match import GAMES_IN_FLIGHT, Referee
from arena.service.bots import versions
from arena.service.bots.remote import through_the_gateway
from arena.service.games import matches
from arena.service.games.results import MatchResult
from arena.service.games.walkouts import excuse_walkout
from arena.service.jobs import leases
from arena.service.jobs.held_lease import HeldLease
from arena.store.models import MatchRow, ValidationRow

_log = logging.getLogger(__name__)

OnStored = Callable[[Session, MatchRow, MatchStatistics], None]


@dataclass(frozen=True)
class _LoadedBot:
    source: BotSource
    bot_id: int
    version: int
    submitted: bool
    """Whether it came through an account, and so runs in the sandbox if the worker has one."""
    remote: bool
    memory: MemoryNeed | None


@dataclass(frozen=True)
class _LoadedMatch:
    """All that playing needs from the database, so that no transaction stays open meanwhile."""

    pool: Pool
    dealer: Dealer
    deals: range
    bots: list[_LoadedBot]


def play_match(held: HeldLease, on_stored: OnStored) -> None:
    """Play the job's match and store it. `on_stored` adds what its tournament or ladder needs, in that transaction."""
    with held.worker.store.read(patient=True) as session:
        match = _load(session, held.lease)
    result = _play(held, match)
    held.commit(lambda session: _store(session, held, result, on_stored))
    _log.info("played %d deals", len(match.deals))


def _load(session: Session, lease: leases.Lease) -> _LoadedMatch:
    match = matches.of_job(session, lease.job_id)
    table, pool = match.table, match.table.pool.pool
    bots = [
        _LoadedBot(
            source=versions.source_of(session, participant.version, participant.name),
            bot_id=participant.version.bot_id,
            version=participant.version.number,
            submitted=participant.version.bot.owner_id is not None,
            remote=participant.version.bot.remote,
            memory=_memory_need(session, participant.version_id),
        )
        for participant in table.participants
    ]
    dealer = Dealer(pool.rules, table.secret, table.number, attempt=lease.attempt if table.remote else None)
    return _LoadedMatch(pool, dealer, match.deal_numbers, bots)


def _memory_need(session: Session, version_id: int) -> MemoryNeed | None:
    row = session.get(ValidationRow, version_id)
    if row is None or row.base_mib is None or row.game_mib is None:
        return None
    return MemoryNeed(row.base_mib, row.game_mib)


def _play(held: HeldLease, match: _LoadedMatch) -> MatchResult:
    result = MatchResult([bot.source.name for bot in match.bots], match.deals.start)

    def on_tick(games_played: int) -> None:
        held.renew(games_played, referee.lag)

    def on_game(live: LiveGame) -> None:
        result.statistics.add_styles(live.game, live.seating, forfeited=live.faults)

    with ExitStack() as stack:
        bots = [_make_runnable(held, bot, stack) for bot in match.bots]
        referee = stack.enter_context(Referee(match.dealer, bots, match.pool.control, on_tick=on_tick, on_game=on_game))
        if sandbox := held.worker.sandbox:
            fitting = (bot.memory.games_within(sandbox.limits.memory_mib) for bot in match.bots if bot.memory)
            referee.in_flight = min(fitting, default=GAMES_IN_FLIGHT)
        for deal in referee.play(match.deals):
            result.add([_with_versions(record, match) for record in deal])
            on_tick(len(match.deals) * len(bots))
        result.close(referee.timings(), referee.lag, referee.changeover)
    for submitted in {
        bot.submitted for n, bot in enumerate(match.bots) if referee.failed_to_start(n) and not bot.remote
    }:
        held.renew(len(match.deals) * len(bots))
        require_that_bots_can_start(sandbox if submitted else None)
    return result


def _make_runnable(held: HeldLease, bot: _LoadedBot, stack: ExitStack) -> RunnableBot:
    worker = held.worker
    held.renew()  # Fetching and unpacking large bots takes a while.
    if bot.remote:
        return through_the_gateway(worker.store, worker.settings, bot.source.name, bot.bot_id)
    return stack.enter_context(bot.source.unpacked(worker.sandbox if bot.submitted else None))


def _with_versions(record: Record, match: _LoadedMatch) -> Record:
    """Add the bots' versions, but only if one of them was submitted.

    At other tables, a seed then gives exactly the records that `arena match` writes.
    """
    if not any(bot.submitted for bot in match.bots):
        return record
    numbers = {bot.source.name: bot.version for bot in match.bots}
    return replace(record, versions=tuple(numbers[name] for name in record.names))


def _store(session: Session, held: HeldLease, result: MatchResult, on_stored: OnStored) -> None:
    statistics, match = result.statistics, matches.of_job(session, held.lease.job_id)
    if (
        statistics.absences
        and leases.holds(session, held.lease)
        and excuse_walkout(session, match, statistics.absences)
    ):
        _log.info("it will be played again, as a remote bot left it")
        leases.release(session, held.lease)
        return
    held.finish(session, statistics.tally.games, result.lag)
    result.save(session, match)
    on_stored(session, match, statistics)
