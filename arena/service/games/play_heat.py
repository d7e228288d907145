"""How a worker plays a heat: starting from what is stored, running the referee, and committing the games once."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from arena.bots import QUICK
from arena.hosting.in_process import InProcessBot
from arena.hosting.sandbox.setup import require_that_bots_can_start
from arena.native.game import NativeGame
from arena.rating.match_statistics import MatchStatistics
from arena.reasons import Reason
from arena.referee import time_limit
from arena.referee.heat import HeatReferee
from arena.referee.link import RunnableBot
from arena.referee.live_game import LiveGame
from arena.referee.live_match import LiveMatch
from arena.service.bots import paces, versions
from arena.service.bots.remote import through_the_gateway
from arena.service.games import cannot_run, matches
from arena.service.games.leftovers import Leftovers
from arena.service.games.results import MatchResult, StoredMatch, save_results
from arena.service.games.stored_heat import HeatBot, StoredHeat
from arena.service.games.walkouts import excuse_walkouts
from arena.service.jobs.giving_way import GivingWay
from arena.service.jobs.held_lease import HeldLease
from arena.service.jobs.worker_memory import machine_is_short_of_memory
from arena.store.database import Locked
from arena.store.models import VersionRow

_log = logging.getLogger(__name__)

OnStored = Callable[[Locked, Sequence[StoredMatch]], None]


def play_heat(held: HeldLease, on_stored: OnStored) -> None:
    """Play the job's matches for as long as a job may take. Store those that are over, and park the others.

    `on_stored` adds what the tournament or the ladder needs, in the same transaction.
    """
    limit = time_limit.TimeLimit(time_limit.JOB_SECONDS)
    with held.worker.store.read(patient=True) as session:
        heat = StoredHeat.load(session, held.lease)
    played = _PlayedHeat(held, heat, limit)
    played.play()
    held.commit(lambda session: played.store(session, on_stored))
    finished = {"matches": " ".join(map(str, played.results))}
    _log.info("played %d of its %d matches to their end", len(played.results), len(heat.matches), extra=finished)


class _PlayedHeat:
    def __init__(self, held: HeldLease, heat: StoredHeat, limit: time_limit.TimeLimit) -> None:
        self._held, self._heat, self._limit = held, heat, limit
        self._statistics: dict[LiveMatch, MatchStatistics] = {}
        self._playing_before = {match_id: match.playing() for match_id, match in heat.matches.items()}
        self._games_played, self._short_of_memory = 0, False
        self._giving_way = GivingWay(held.worker)
        self._code_mib: dict[str, float] = {}
        self.results: dict[int, MatchResult] = {}

    def play(self) -> None:
        heat, sandbox = self._heat, self._held.worker.sandbox
        for match in heat.matches.values():
            self._held.renew()
            self._limit.advance()
            self._statistics[match] = _statistics_so_far(match)
        with ExitStack() as stack:
            bots = [self._make_runnable(name, bot, stack) for name, bot in heat.bots.items()]
            self._referee = referee = HeatReferee(
                bots,
                heat.pool.control,
                on_tick=self._tick,
                on_game=self._game_over,
                limit=self._limit,
                paces=heat.paces,
            )
            stack.enter_context(referee)
            for name, bot in heat.bots.items():
                if sandbox and bot.memory:
                    referee.players[name].most_games = bot.memory.games_within(sandbox.limits.memory_mib)
            referee.play_matches(list(heat.matches.values()))
        not_started = [heat.bots[name] for name, player in referee.players.items() if player.failed_to_start]
        for submitted in {bot.submitted for bot in not_started if not bot.remote}:
            self._renew()
            require_that_bots_can_start(sandbox if submitted else None)
        self._missing = {name: why for name in heat.bots if (why := self._what_is_missing(name))}
        self._paces = {
            name: pace._replace(memory_mib=pace.memory_mib + self._code_mib.get(name, 0))
            for name, player in referee.players.items()
            if (pace := player.pace.measured())
        }
        self._leftovers = Leftovers(heat, heat.paces | self._paces, halve=self._short_of_memory)
        for match_id, match in heat.matches.items():
            self._renew()
            if match.games_left:
                self._leftovers.add(match_id, match)
            else:
                self.results[match_id] = MatchResult(match, self._statistics[match], heat.versions_of(match))

    def store(self, session: Locked, on_stored: OnStored) -> None:
        heat, rows = self._heat, {row.id: row for row in matches.of_job(session, self._held.lease.job_id)}
        self._held.require_lease(session)
        for name, why in self._missing.items():
            cannot_run.hold_back(session, heat.bots[name].version_id, why, self._held.worker.environment)
        excused = excuse_walkouts(session, {bot_id for match_id in rows for bot_id in self._walkouts(match_id)})
        to_repeat = [
            match_id
            for match_id in rows
            if ((left := self._walkouts(match_id)) and left <= excused)
            or not self._missing.keys().isdisjoint(heat.matches[match_id].names)
        ]
        if to_repeat:
            _log.info("%d matches will be played again, as a bot has left them or cannot run", len(to_repeat))
            matches.move_to_a_new_job(session, rows[to_repeat[0]].job, to_repeat)
            rows = {match_id: row for match_id, row in rows.items() if match_id not in to_repeat}
        over = [(rows.pop(match_id), result) for match_id, result in self.results.items() if match_id in rows]
        self._held.finish(session, sum(result.statistics.tally.games for _, result in over), self._referee.lag)
        self._leftovers.park(session, rows)
        paces.record(session, heat.pool.rules, {heat.bots[name].version_id: pace for name, pace in self._paces.items()})
        if over:
            on_stored(session, save_results(session, over))

    def _what_is_missing(self, name: str) -> Reason | None:
        """Return why an upload does not run here, unless it was tested with all the same packages and toolchains."""
        bot = self._heat.bots[name]
        if not bot.uploaded or bot.environment == self._held.worker.environment:
            return None
        played = (match.progress.finished | match.progress.parked for match in self._heat.matches.values())
        records = (record for games in played for record in games.values())
        faults = (fault for record in records for fault in record.faults if record.names[fault.seat] == name)
        return cannot_run.what_is_missing(self._referee.players[name].startup_failure, faults)

    def _walkouts(self, match_id: int) -> set[int]:
        """Return the ids of the remote bots that have left this match during this attempt."""
        return {
            self._heat.bots[name].bot_id
            for name, conduct in self._playing_before[match_id]
            if conduct.expulsion and conduct.expulsion[0] == "absent"
        }

    def _make_runnable(self, name: str, bot: HeatBot, stack: ExitStack) -> RunnableBot:
        worker = self._held.worker
        self._held.renew()  # Fetching and unpacking large bots takes a while.
        self._limit.advance()
        if bot.remote:
            return through_the_gateway(worker.store, worker.settings, name, bot.bot_id)
        with worker.store.read(patient=True) as session:
            source = versions.source_of(session, session.get_one(VersionRow, bot.version_id), name)
        if source.house_name in QUICK:  # The others think for so long that the referee could not read the clocks.
            return InProcessBot.house(name, source.house_name)
        self._code_mib[name] = sum(map(len, (*source.files.values(), *source.built.values()))) / 2**20
        hosted = stack.enter_context(source.unpacked(worker.sandbox if bot.submitted else None))
        # A hash would give away a secret bot whose code is known.
        return replace(hosted, identity=replace(hosted.identity, code_hash="")) if bot.secret else hosted

    def _renew(self) -> None:
        self._held.renew(self._games_played, self._referee.lag)

    def _tick(self, games_played: int) -> None:
        self._games_played = games_played
        self._renew()
        if seconds := self._giving_way.seconds_to_pause():
            self._limit.pause(seconds)
        if len(self._heat.matches) > 1 and not self._short_of_memory and machine_is_short_of_memory():
            _log.warning("the machine is short of memory, so this heat goes on as smaller ones")
            self._short_of_memory = True
            self._limit.expire()

    def _game_over(self, match: LiveMatch, live: LiveGame) -> None:
        self._statistics[match].add_styles(live.game.summaries(), live.seating, forfeited=live.faults)


def _statistics_so_far(match: LiveMatch) -> MatchStatistics:
    """Count the styles of the games that were finished before the match was parked."""
    statistics = MatchStatistics(match.names)
    for record in match.progress.finished.values():
        seating = [match.names.index(name) for name in record.names]
        game = NativeGame(record.rules, record.deck, record.moves)
        statistics.add_styles(game.summaries(), seating, record.forfeited)
    return statistics
