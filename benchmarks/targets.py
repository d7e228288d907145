"""The arena's targets for speed and size, beside its peers, in one run. It needs Linux, two cores and a sandbox.

Arguments choose some of its parts: rates, native, tournaments and sizes.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.support import footprint, peers, speed, toy_game

PEERS_PYTHON = Path(__file__).parents[1] / ".venv" / "peers" / "bin" / "python"


def peer(name: str, seconds: int = 1) -> float:
    command = [str(PEERS_PYTHON), "-P", peers.__file__, name, str(seconds)]
    return float(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1])


def row(what: str, figure: str, ratio: float | None = None, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{what:<52}{figure:>20}{'' if ratio is None else f'{ratio:.2f}':>8}  {target:<34}{verdict}", flush=True)


def in_turns(ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> tuple[float, float, float]:
    """The medians of both rates and of their ratio. Turns make a change in the machine's speed hit both alike."""
    before, found = theirs(), []
    for _ in range(rounds):
        rate, after = ours(), theirs()
        other, before = (before + after) / 2, after
        found.append((rate, other, rate / other))
    rate, other, ratio = map(median, zip(*found, strict=True))
    return rate, other, ratio


def at_least(what: str, rate: float, ratio: float, share: float, of: str) -> None:
    row(what, f"{rate:,.0f}/s", ratio, f"{share:g} x {of} or more", ratio >= share)


def at_most(what: str, figure: str, ratio: float, limit: float, target: str) -> None:
    row(what, figure, ratio, target, ratio <= limit)


def rates() -> None:
    print("Decisions a second on one core under random play. The peers play other games.")
    with speed.on_cores(1):
        referee, rlcard, referees_share = in_turns(speed.referee, lambda: peer("rlcard", 5), rounds=3)
        row("open_spiel, crazy_eights, driven from Python", f"{peer('open_spiel'):,.0f}/s")
        row("  counting each card dealt as a decision too", f"{peer('open_spiel_with_chance'):,.0f}/s")
        row("rlcard, uno, in process", f"{rlcard:,.0f}/s")
        row("kaggle-environments, connectx, in process", f"{peer('kaggle'):,.0f}/s")
        for in_flight in (1, 128, 512):
            row(f"a toy game over gRPC, four bots, {in_flight} in flight", f"{toy_game.rate(in_flight):,.0f}/s")
    at_least("Referee and four SDK bots", referee, referees_share, 0.8, "rlcard")


def native_rates() -> None:
    with speed.on_cores(1):
        engine, _, share = in_turns(lambda: speed.native_engine(1), lambda: peer("open_spiel"), rounds=5)
        at_least("Native engine", engine, share, 20, "open_spiel")
        steps, _, gain = in_turns(lambda: speed.vector_env(1), lambda: speed.pettingzoo_env(1), rounds=5)
        at_least("VectorEnv, 512 Duels", steps, gain, 50, "one game at a time")
        positions, _, gain = in_turns(lambda: speed.after_moves(1), lambda: speed.after_moves_in_python(1), rounds=5)
        at_least("Positions from after_moves, 512 Duels", positions, gain, 100, "a loop in Python")
        native, python = (partial(speed.playouts, 1, native=native) for native in (True, False))
        playouts, _, gain = in_turns(native, python, rounds=5)
        at_least("Playouts of the Duel from Python", playouts, gain, 20, "the Python engine")


def tournament_rates() -> None:
    alone, shares = [], []

    def one_worker() -> float:
        rate, _, ratio = in_turns(lambda: speed.tournament(workers=1), speed.referee, rounds=1)
        alone.append(rate)
        shares.append(ratio)
        return rate

    two, _, gain = in_turns(lambda: speed.tournament(workers=2), one_worker, rounds=1)
    at_least("Whole tournament, one worker", median(alone), median(shares), 0.7, "the referee")
    at_least("Whole tournament, two workers on two cores", two, gain, 1.8, "one worker")
    both, _, gain = in_turns(lambda: speed.engines(2), lambda: speed.engines(1), rounds=9)
    row("  for comparison, two bare engines against one", f"{both:,.0f}/s", gain)


def sizes() -> None:
    few, many = footprint.FEW_GAMES, 10 * footprint.FEW_GAMES
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        before, after = footprint.peaks(Path(small), few), footprint.peaks(Path(large), many)
        stored = footprint.bytes_a_game(Path(large))
        at_most(f"Storage for each of {many:,} Duels", f"{stored:.0f} bytes", stored / 300, 1, "300 bytes or less")
        for name, peak in before.items():
            figure = f"{peak:.0f} to {after[name]:.0f} MiB"
            at_most(f"Memory of {name}, {few:,} to {many:,} games", figure, after[name] / peak, 1.2, "1.2 x or less")
        starts = {"arena --help": footprint.help_seconds(), "A Python bot's start": footprint.bot_seconds(Path(small))}
    for what, seconds in starts.items():
        at_most(what, f"{seconds:.2f} s", seconds / 0.3, 1, "under 0.3 s")


PARTS = {"rates": rates, "native": native_rates, "tournaments": tournament_rates, "sizes": sizes}

if __name__ == "__main__":
    began = time.monotonic()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
    print(f"It took {(time.monotonic() - began) / 60:.0f} minutes.")
