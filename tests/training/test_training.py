"""The command that trains the champion, at a small fraction of its effort."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from arena.native import weights
from tests.support.examples import require
from training import run as runs
from training.network import Network
from training.self_play import SelfPlay, compile_self_play


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(1)
    network, inputs = Network([6, 5, 4], rng), rng.integers(-9, 9, (7, 6), np.int8)
    network.layers = [layer.astype(float) for layer in network.layers]
    targets = rng.random((7, 4))
    targets[0, [1, 3]] = np.nan

    def loss():
        first, last = network.layers
        outputs = np.maximum(inputs / 8 @ first[:-1] + first[-1], 0) @ last[:-1] + last[-1]
        entropy = np.logaddexp(0, outputs[:, :2]) - targets[:, :2] * outputs[:, :2]
        return (np.nansum(entropy) + np.nansum((outputs[:, 2:] - targets[:, 2:]) ** 2) / 2) / len(inputs)

    for layer, gradient in zip(network.layers, network.gradients(inputs, targets), strict=True):
        for index in np.ndindex(layer.shape):
            before = loss()
            layer[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)


@pytest.mark.slow
def test_a_run_learns_and_goes_on_from_a_checkpoint_to_the_same_weights(tmp_path, monkeypatch):
    require("g++")
    monkeypatch.setattr(runs, "_POSITIONS_A_ROUND", 2048)
    monkeypatch.setattr(runs, "_BATCH", 128)
    self_play = SelfPlay(compile_self_play(tmp_path), "two-seats")

    def after(rounds, checkpoint):
        run = runs.Run(self_play, seed=1, games=1400, checkpoint=tmp_path / checkpoint)
        while run.rounds < rounds:
            run.play_and_learn()
        run.save_checkpoint()
        return run

    untrained, _ = after(0, "unbroken.npz"), after(20, "broken.npz")
    unbroken, resumed = after(25, "unbroken.npz"), after(25, "broken.npz")
    assert unbroken.stored_weights() == resumed.stored_weights()
    assert resumed.score_against_search(200) > untrained.score_against_search(200) + 0.1


@pytest.mark.slow
def test_the_command_writes_weights_of_the_sizes_that_the_package_has(tmp_path):
    require("g++")
    command = [sys.executable, "-m", "training", "--effort", "0.0001", "--out", tmp_path, "--checkpoints", tmp_path]
    ran = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert ("Training: " in ran.stderr, ran.stdout.count("against search")) == (True, 3)
    written, packaged = ({f.name: f.stat().st_size for f in folder.iterdir()} for folder in (tmp_path, weights.FOLDER))
    assert written == packaged
