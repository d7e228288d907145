"""Showing a run of the tuner, and its result."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from arena.cli.bot_arguments import split_settings
from arena.cli.options import shell_path
from arena.cli.output import comparison
from arena.cli.output.columns import in_columns
from arena.cli.output.progress import live_line
from arena.competition.duration import format_duration
from arena.competition.pool import Pool
from arena.game.param_values import ParamValues
from arena.hosting.bot_source import BotSource
from arena.lab.tuning.saved_run import SavedRun
from arena.lab.tuning.tuner import Budget, Tuned
from arena.sdk.params import spell, spell_all

_LONG_RUN_SECONDS = 3600


@contextmanager
def progress(budget: Budget, earlier: SavedRun | None) -> Iterator[Callable[[int, float, ParamValues], None]]:
    """Yield the function that the tuner calls after each step."""
    if earlier:
        done = budget.games(len(earlier.generations), len(earlier.test))
        print(
            f"Going on with this command's last run, after {done:,} games. To begin again: --restart", file=sys.stderr
        )
    searching, warned = budget.games(budget.generations, 0), False

    def on_step(played: int, seconds_left: float, best: ParamValues) -> None:
        nonlocal warned
        left = format_duration(seconds_left)
        if seconds_left >= _LONG_RUN_SECONDS and not warned:
            warned = True
            advice = "Fewer --games or quicker opponents take less. After Ctrl-C, the same command goes on."
            print(f"This will take {left}. {advice}", file=sys.stderr, flush=True)
        stage = "best so far" if played < searching else "testing"
        show(f"{played:,} of {budget.all_games:,} games, {left} left, {stage} {spell_all(best)}")

    try:
        with live_line("Timing the first games") as show:
            yield on_step
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        raise


@dataclass(frozen=True)
class Report:
    source: BotSource
    pool: Pool
    opponents: Sequence[str]
    budget: Budget
    defaults: ParamValues
    values: ParamValues
    """The tuned values, with those that were held."""
    tuned: Tuned
    written: Sequence[Path]

    def as_json(self) -> dict[str, object]:
        return self.pool.as_json() | {
            "params": self.values,
            "defaults": self.defaults,
            "verdict": "better" if self.tuned.is_better else "not-better",
            "games": self.budget.all_games,
            "test_games": self.budget.games(0, self.budget.test_deals),
            "forfeits": self.tuned.forfeits,
            **comparison.as_json(self.tuned.test, self.opponents),
            "written": list(map(str, self.written)),
        }

    def as_text(self) -> str:
        test, games = self.tuned.test, self.budget.games(0, self.budget.test_deals)
        rows = [[name, spell(default), spell(self.values[name])] for name, default in self.defaults.items()]
        blocks = [
            in_columns([["parameter", "default", "tuned"], *rows], left=0),
            comparison.by_opponent(test, self.opponents, "tuned", "default"),
            f"{self._verdict()}\n"
            f"The difference is {comparison.difference(test)}, from {games:,} fresh games of {self.pool}.",
        ]
        if self.tuned.forfeits:
            blocks.append(f"With the tuned values, the bot forfeited {self.tuned.forfeits:,} of them. Fix that first.")
        if self.written:
            blocks.append(f"They are now the defaults in {', '.join(map(str, self.written))}.")
        elif self.tuned.is_better:
            argument = shell_path(f"{split_settings(self.source.argument)[0]}:{spell_all(self.values)}")
            blocks.append(
                f"Name the tuned bot as {argument}\nor add --write to this command, which plays no games again."
            )
        return "\n\n".join(blocks)

    def _verdict(self) -> str:
        if self.tuned.test.identical:
            return "The tuned values are not better: they make the same moves as the defaults. Does the bot use them?"
        if self.tuned.is_better:
            return "The tuned values are better than the defaults."
        if self.tuned.test.difference.low > 0:
            return "The tuned values did better, but narrowly enough for it to be luck. Try again with more --games."
        return "The tuned values are not shown to be better. Keep the defaults, or try again with more --games."
