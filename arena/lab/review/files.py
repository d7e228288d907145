"""Reviewing a file of records."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from arena.errors import InputError
from arena.lab.review.game import review_game
from arena.lab.review.summary import Summary
from arena.sdk.record_files import game_lines, parse_line
from arena.text import did_you_mean, quote

_NAMES_SHOWN = 10
_GAMES_A_REPORT = 200


def review_file(
    path: Path, bot: str | None, limit: int, on_progress: Callable[[int], None], on_problem: Callable[[str], None]
) -> dict[str, Summary]:
    """Return the summary of each bot in the file, or only that of `bot`, which may be named without its owner.

    `on_progress` gets a game's number now and then, and `on_problem` a message for each game or bot that is left out.
    """
    summaries, names = defaultdict[str, Summary](lambda: Summary(limit)), set[str]()
    for game, (line_number, line) in enumerate(game_lines(path), 1):
        if game % _GAMES_A_REPORT == 0:
            on_progress(game)
        try:
            record = parse_line(line)
            names.update(record.names)
            seats = [seat for seat, name in enumerate(record.names) if bot in (None, name, name.partition("/")[2])]
            if not seats:
                continue
            review = review_game(record)
        except InputError as error:
            on_problem(f"line {line_number}: {error}")
            continue
        for seat in seats:
            summaries[record.names[seat]].add(game, review, seat)
    wanted = list(summaries) if bot is None else [_meant(bot, list(summaries), names, path)]
    if not (reviewed := {name: summaries[name] for name in wanted if summaries[name].games}):
        raise InputError(f"{path} holds no moves{f' of {quote(bot)}' if bot else ''} that can be reviewed")
    for name in wanted:
        if name not in reviewed:
            on_problem(f"{quote(name)}, which made no move of its own")
    return reviewed


def _meant(typed: str, fitting: list[str], names: set[str], path: Path) -> str:
    if typed in names or not names:
        return typed
    if len(fitting) == 1:
        return fitting[0]
    choices = ", ".join(map(quote, sorted(fitting or names)[:_NAMES_SHOWN]))
    if fitting:
        raise InputError(f"several bots in {path} are called {quote(typed)}: give one of {choices}")
    raise InputError(f"no bot in {path} is called {quote(typed)}{did_you_mean(typed, names) or f': it has {choices}'}")
