"""The champion against the other bots, through `arena match` on the default clock."""

import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from pathlib import Path

from arena.bots import QUICK
from benchmarks.search_strength import ARENA, GAMES, run

_TABLES = [("duel", 2), *(("classic", players) for players in range(2, 6))]


def against_the_quick_bots() -> None:
    _play_all([(rules, [bot] * (players - 1)) for rules, players in _TABLES for bot in QUICK])


def against_the_search_bots() -> None:
    """These think for long, so they share the larger tables."""
    with tempfile.TemporaryDirectory() as folder:
        starter = str(Path(folder, "starter"))
        subprocess.run([ARENA, "new", starter, "--language", "cpp"], capture_output=True, check=True)
        larger = [["search", starter, *more] for more in (["counter"], ["counter", "baiter"], [])]
        pairs = [(rules, [bot]) for rules in ("duel", "classic") for bot in ("search", starter)]
        _play_all([*(("classic", others) for others in larger), *pairs])


def _play_all(tables: Sequence[tuple[str, list[str]]]) -> None:
    with ThreadPoolExecutor(2) as pool:
        for _ in pool.map(lambda table: print(_play(*table), flush=True), tables):
            pass


def _play(rules: str, others: list[str]) -> str:
    seats = len(others) + 1
    report, records = run("match", "champion", *others, "--rules", rules, "--deals", ceil(GAMES / seats))
    shares: dict[str, list[float]] = {}
    for met in report["head_to_head"]:
        if met["bot"] == "champion":
            shares.setdefault(met["opponent"].partition("#")[0], []).append(met["wins"] / met["games"])
    own = next(standing for standing in report["standings"] if standing["bot"] == "champion")
    return (
        f"{rules}, {seats} seats, {len(records):,} games: "
        + ", ".join(f"{sum(each) / len(each):.1%} against {name}" for name, each in shares.items())
        + f"; {1000 * own['seconds_per_move']:.2f} ms a move, {sum(len(game.faults) for game in records)} forfeits"
    )
