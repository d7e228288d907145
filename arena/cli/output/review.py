"""Showing the review of a bot's games."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.cli.options import shell_path
from arena.cli.output.columns import in_columns
from arena.rating.standing import format_chance
from arena.text import printable

_HABITS_SHOWN = 8
_UNIT = """\
Figures are percentage points of the chance of winning, or at a larger table of finishing above a given rival,
as the house bot champion judges it. It can be wrong,
and the more is unexplained, the less its figures fit these bots."""

Report = Mapping[str, Any]


def print_review(report: Report, file: Path) -> None:
    """Print what `Summary.as_json` has said of one bot."""
    games = f"{report['games']:,} {'game' if report['games'] == 1 else 'games'}"
    print(
        printable(
            f"{report['bot']} made {report['decisions']:,} decisions in {games}, and scored {report['score']:.1%}."
        )
    )
    if report["forfeits"]:
        print(f"It forfeited {report['forfeits']:,}. Such a game counts up to the fault, with its chance then.")
    print("From an even 50, in a game on average:\n")
    parts = {
        "its own moves": -report["loss"],
        "its opponents' moves": report["gifts"],
        "luck of the cards": report["luck"],
        "unexplained": report["rest"],
    }
    print(in_columns([[f"  {label}", _signed(part)] for label, part in parts.items()], left=0))
    phases = [[f"  {row['phase']}", f"{row['decisions']:,}", _points(row["loss"])] for row in report["phases"]]
    print("\n" + in_columns([["  phase", "decisions", "loss a game"], *phases], left=0))
    if habits := report["habits"][:_HABITS_SHOWN]:
        rows = [
            [f"  {row['description']}", f"{row['times']:,}", _points(row["loss"]), _where(row["worst"])]
            for row in habits
        ]
        print("\n" + in_columns([["  costliest habits", "times", "loss a game", "worst case"], *rows], left=0))
    else:
        print("\nThe champion finds no move that it would call a loss.")
    if report["mistakes"]:
        print("\nIts worst moves:")
    for mistake in report["mistakes"]:
        before, after = format_chance(mistake["chance"]), format_chance(mistake["chance"] - mistake["loss"])
        print(f"\n  {_where(mistake).capitalize()}: {mistake['description']}")
        print(f'  "{mistake["played"]}" left a chance of {after}. "{mistake["best"]}" would have left {before}.')
        if str(file) != "-":
            where = f"--game {mistake['game']} --move {mistake['move']} --seat {mistake['seat']}"
            print(f"  arena replay {shell_path(file)} {where}")
    print(f"\n{_UNIT}")


def print_overview(reports: Sequence[Report]) -> None:
    """Print a line for each bot."""
    rows = [["bot", "games", "score", "loss a game", "net loss", "luck", "unexplained"]]
    for report in reports:
        error = "" if report["loss_error"] is None else f" ±{_points(report['loss_error'])}"
        figures = (
            _points(report["loss"]) + error,
            _signed(report["net_loss"]),
            _signed(report["luck"]),
            _signed(report["rest"]),
        )
        rows.append([printable(report["bot"]), f"{report['games']:,}", f"{report['score']:.1%}", *figures])
    print(in_columns(rows, left=0))
    print(f"\nThe net loss is a bot's loss less what its opponents' moves lost to it.\n{_UNIT}")
    example = shlex.quote(printable(reports[-1]["bot"]))
    print(f"For one bot's habits and worst moves, add its name, as in: --bot {example}")


def _points(share: float) -> str:
    return f"{100 * share:.1f}"


def _signed(share: float) -> str:
    return f"{100 * share:+z.1f}"


def _where(found: Report) -> str:
    return f"game {found['game']}, move {found['move']}"
