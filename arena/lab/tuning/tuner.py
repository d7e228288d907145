"""One run of the tuner: the generations of the search, and then the test of its result against the defaults."""

import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from math import ceil, tanh
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from arena.competition.pool import Pool
from arena.errors import InputError
from arena.game.param_values import ParamValues
from arena.game.records import Record
from arena.hosting.bot_source import BotSource
from arena.hosting.hosted_bot import HostedBot
from arena.lab import cores
from arena.lab.field import Field, Result, by_deal, running_field
from arena.lab.tuning.optimiser import Optimiser, population_for
from arena.lab.tuning.saved_run import SavedRun
from arena.lab.tuning.space import Space
from arena.rating.sequential import FieldTest, Hypotheses
from arena.referee.heat import HeatReferee
from arena.sdk.params import Declared

_TEST_SHARE = 0.2
_GENERATIONS = 40
_FEWEST_CANDIDATES = 4
_MOST_GAMES_AT_ONCE = 1000
# The margin is far less noisy than the wins, so it steers the search too. A lead of this much counts as most of a win.
_CLEAR_LEAD = 20
# In a deal that takes this long, the start of the bots' processes hardly counts.
_LONG_DEAL_SECONDS = 10


@dataclass(frozen=True)
class Budget:
    """How a number of games is spent. A deal is played at every table."""

    generations: int
    candidates: int
    deals: int
    """For each candidate of a generation."""
    test_deals: int
    games_in_a_deal: int

    @classmethod
    def of(cls, games: int, games_in_a_deal: int, axes: int) -> "Budget":
        deals = games // games_in_a_deal
        test_deals = max(int(_TEST_SHARE * deals / 2), 1)
        search = deals - 2 * test_deals
        if search < _FEWEST_CANDIDATES:
            raise InputError(f"--games must be at least {(_FEWEST_CANDIDATES + 2) * games_in_a_deal} for this field")
        candidates = min(population_for(axes), max(int(search**0.5), _FEWEST_CANDIDATES))
        each = min(max(round(search / candidates / _GENERATIONS), 1), ceil(_MOST_GAMES_AT_ONCE / games_in_a_deal))
        generations = search // (candidates * each)
        return cls(generations, candidates, each, (deals - generations * candidates * each) // 2, games_in_a_deal)

    @property
    def all_games(self) -> int:
        return self.games(self.generations, self.test_deals)

    def games(self, generations: int, test_deals: int) -> int:
        return (generations * self.candidates * self.deals + 2 * test_deals) * self.games_in_a_deal


class Tuned(NamedTuple):
    params: ParamValues
    test: FieldTest
    """NEW is the bot with these values, and OLD the bot with its defaults."""
    forfeits: int
    """How many games of that test it forfeited with these values."""

    @property
    def is_better(self) -> bool:
        """The 95% interval would not do: people tune again and again, and one run in 40 would claim a false gain."""
        return self.test.is_surely_ahead


class _Played(NamedTuple):
    """One candidate's games in one deal."""

    results: list[Result]
    """By opponent."""
    moves: int
    """A checksum of the games' moves."""
    faulty: list[Record]


class Tuner:
    """Searches the parameters in `searched`. Progress is saved in the file `path` after each step.

    `on_step` is given the games played, the seconds that the rest will take, and the best values so far. It is first
    called before the search. `on_faults` is given the games that had a fault.
    """

    def __init__(
        self,
        searched: Declared,
        budget: Budget,
        run: SavedRun,
        path: Path,
        on_step: Callable[[int, float, ParamValues], None],
        on_faults: Callable[[list[Record]], None],
    ) -> None:
        self._space, self._budget, self._run, self._path = Space(searched), budget, run, path
        self._on_step, self._on_faults = on_step, on_faults
        self._optimiser = Optimiser(self._space.defaults, budget.candidates, zlib.crc32(run.secret.encode()))
        for candidates, scores in run.generations:
            self._optimiser.candidates()  # This brings its random numbers to where they were.
            self._optimiser.learn(candidates, scores)

    def tune(self, pool: Pool, bot: BotSource, opponents: Sequence[BotSource], core_count: int) -> Tuned:
        with ExitStack() as stack:
            self._bot = stack.enter_context(bot.in_place())
            self._field = stack.enter_context(running_field(pool, self._run.secret, opponents))
            self._cores = stack.enter_context(closing(cores.Cores[list[list[_Played]]](core_count)))
            if self._games_played < self._budget.all_games:
                self._report(self._time_a_game())
            self._began_at, self._games_before = time.monotonic(), self._games_played
            while len(self._run.generations) < self._budget.generations:
                self._play_generation()
            while len(self._run.test) < self._budget.test_deals:
                self._go_on_testing()
        test = FieldTest(Hypotheses(), len(self._field.tables), may_stop=False)
        for shares, identical in self._run.test:
            test.add_shares(shares, identical)
        return Tuned(self._best, test, self._run.test_forfeits)

    @property
    def _best(self) -> ParamValues:
        return self._space.values_at(self._optimiser.best)

    @property
    def _games_played(self) -> int:
        return self._budget.games(len(self._run.generations), len(self._run.test))

    def _time_a_game(self) -> float:
        """Time a spare deal on each core, since a slow bot's first generation may end only after many minutes."""
        spare = self._budget.generations * self._budget.deals + self._budget.test_deals
        for deal in (spare, spare + 1):  # The first also starts the processes.
            began = time.monotonic()
            self._play_on_the_cores([({}, range(deal, deal + 1))] * self._cores.count)
            if (seconds := time.monotonic() - began) > _LONG_DEAL_SECONDS:
                break
        return seconds / (self._cores.count * self._budget.games_in_a_deal)

    def _play_generation(self) -> None:
        first, candidates = len(self._run.generations) * self._budget.deals, self._optimiser.candidates()
        deals = range(first, first + self._budget.deals)
        played = self._play([(self._space.values_at(point), deals) for point in candidates])
        scores = [fmean(_steering(result) for deal in own for result in deal.results) for own in played]
        self._optimiser.learn(candidates, scores)
        self._run.generations.append((candidates, scores))
        self._save()

    def _go_on_testing(self) -> None:
        budget, done = self._budget, len(self._run.test)
        fresh = budget.generations * budget.deals
        left = range(fresh + done, fresh + budget.test_deals)
        deals = left[: ceil(self._cores.count * _MOST_GAMES_AT_ONCE / budget.games_in_a_deal / 2)]
        parts = [part for core in range(self._cores.count) if (part := deals[core :: self._cores.count])]
        played = self._play([(values, part) for values in (self._best, {}) for part in parts])
        for tuned, usual in zip(played[: len(parts)], played[len(parts) :], strict=True):
            for new, old in zip(tuned, usual, strict=True):
                shares = [(one.share, other.share) for one, other in zip(new.results, old.results, strict=True)]
                self._run.test.append((shares, new.moves == old.moves and not (new.faulty or old.faulty)))
                self._run.test_forfeits += sum(r.names.index(self._bot.name) in r.forfeited for r in new.faulty)
        self._save()

    def _play(self, entries: Sequence[tuple[ParamValues, range]]) -> list[list[_Played]]:
        played = self._play_on_the_cores(entries)
        self._on_faults([record for own in played for deal in own for record in deal.faulty])
        return played

    def _play_on_the_cores(self, entries: Sequence[tuple[ParamValues, range]]) -> list[list[_Played]]:
        """Play each entry's deals with its values, shared out among the cores."""
        complete = [({**self._bot.identity.params, **values}, deals) for values, deals in entries]
        size = ceil(len(complete) / self._cores.count)
        for first in range(0, len(complete), size):
            self._cores.begin(partial(_play_on_this_core, self._field, self._bot, complete[first : first + size]))
        return [own for _ in range(len(self._cores.under_way)) for own in self._cores.next_result()]

    def _save(self) -> None:
        self._run.save(self._path)
        self._report((time.monotonic() - self._began_at) / (self._games_played - self._games_before))

    def _report(self, seconds_a_game: float) -> None:
        self._on_step(self._games_played, seconds_a_game * (self._budget.all_games - self._games_played), self._best)


def _steering(result: Result) -> float:
    """A game that is played out counts from -1 to 2, and a forfeit -2, or a losing bot would learn to crash."""
    return result.share + tanh(result.margin / _CLEAR_LEAD) - 2 * result.forfeits


_referee_of_this_core: HeatReferee | None = None


def _play_on_this_core(
    field: Field, bot: HostedBot, entries: Sequence[tuple[ParamValues, range]]
) -> list[list[_Played]]:
    global _referee_of_this_core
    cores.raise_if_stopping()
    if _referee_of_this_core is None:
        _referee_of_this_core = cores.kept_open.enter_context(field.referee(bot, keep_processes=True))
    matches = [field.matches(bot.name, deals, values) for values, deals in entries]
    _referee_of_this_core.play_matches([match for own in matches for match in own])
    return [[_summarise(bot.name, tables) for tables in by_deal(own)] for own in matches]


def _summarise(bot: str, tables: Sequence[list[Record]]) -> _Played:
    records = [record for deal in tables for record in deal]
    return _Played(
        results=[Result.of(bot, deal) for deal in tables],
        moves=zlib.crc32(" ".join(move for record in records for move in record.moves).encode()),
        faulty=[record for record in records if record.faults],
    )
