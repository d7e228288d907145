"""The command that trains all of the champion's networks from nothing, two at a time."""

import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.output.progress import OnProgress, progress_bar
from arena.errors import InputError
from arena.native.weights import FOLDER, weights_file
from training.run import Run
from training.self_play import SelfPlay, compile_self_play

# The Duel takes one core for as long as the others take the second.
_GAMES = {"duel": 350_000, "more-seats": 220_000, "two-seats": 300_000}
_ROUNDS_A_CHECKPOINT = 50
_TEST_GAMES = 1000


def train(
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same weights on one machine.")] = 1,
    effort: Annotated[float, typer.Option(min=0.0001, max=1000, help="Multiplies the number of games.")] = 1.0,
    checkpoints: Annotated[Path, typer.Option(help="A run that was stopped goes on from here.")] = Path(".training"),
    out: Annotated[Path, typer.Option(help="The folder for the weights.")] = FOLDER,
) -> None:
    """Train the champion by self-play, and write its weights."""
    began, stop = time.monotonic(), threading.Event()
    for folder in (checkpoints, out):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        library = compile_self_play(Path(scratch))
    saved = {name: checkpoints / f"{name}-seed-{seed}-effort-{effort:g}.npz" for name in _GAMES}
    runs = {name: Run(SelfPlay(library, name), seed, round(effort * _GAMES[name]), saved[name]) for name in _GAMES}

    def finish(run: Run, show: OnProgress) -> float:
        while run.played < run.games and not stop.is_set():
            run.play_and_learn()
            show(sum(min(each.played, each.games) for each in runs.values()))
            if run.rounds % _ROUNDS_A_CHECKPOINT == 0:
                run.save_checkpoint()
        run.save_checkpoint()
        return 0 if stop.is_set() else run.score_against_search(min(_TEST_GAMES, run.games))

    with progress_bar("Training", sum(run.games for run in runs.values())) as bar, ThreadPoolExecutor(2) as pool:
        try:
            scores = list(pool.map(finish, runs.values(), [bar] * len(runs)))
        finally:
            stop.set()
    for (name, run), score in zip(runs.items(), scores, strict=True):
        weights_file(name, out).write_bytes(run.stored_weights())
        print(f"{name}: trained on {run.played:,} games, and scores {score:.1%} against search")
    for checkpoint in saved.values():
        checkpoint.unlink()
    print(f"Wrote the weights to {out} after {(time.monotonic() - began) / 60:.0f} minutes.")


if __name__ == "__main__":
    try:
        typer.run(train)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
