"""Compiling self_play.cpp for this machine's processor, and calling it."""

import ctypes
import subprocess
from ctypes import c_bool, c_double, c_float, c_uint64
from pathlib import Path

import numpy as np
from numpy.ctypeslib import as_ctypes
from numpy.typing import NDArray

from arena.errors import InputError
from arena.native.compiler import system_compiler
from arena.native.weights import NETWORKS
from training.network import Matrix

_FLAGS = ("-std=c++17", "-O3", "-march=native", "-fPIC", "-fvisibility=hidden", "-shared")


def compile_self_play(folder: Path) -> ctypes.CDLL:
    if not (compiler := system_compiler()):
        raise InputError("training needs a C++ compiler, such as g++")
    target = folder / "self_play.so"
    subprocess.run([*compiler, *_FLAGS, Path(__file__).with_suffix(".cpp"), "-o", target], check=True)
    library = ctypes.CDLL(str(target))
    library.score_against_search.restype = c_double
    return library


class SelfPlay:
    """Plays at the kind of table that the network `name` is for. Other threads run meanwhile."""

    def __init__(self, library: ctypes.CDLL, name: str) -> None:
        self._library, self._kind = library, list(NETWORKS).index(name)
        sizes = (ctypes.c_int * 5)()
        library.layer_sizes(self._kind, sizes)
        self.sizes: list[int] = list(sizes)
        """The number of inputs, and then the width of each layer."""

    def examples(
        self, weights: Matrix, seed: int, count: int, *, td_lambda: float, house_games: bool
    ) -> tuple[int, NDArray[np.int8], Matrix]:
        """Return how many games were played for `count` positions, and the positions' inputs and targets."""
        inputs, targets = np.zeros((count, self.sizes[0]), np.int8), np.zeros((count, self.sizes[-1]), np.float32)
        arrays = as_ctypes(inputs), as_ctypes(targets)
        games = self._library.play_for_examples(
            self._kind, as_ctypes(weights), c_uint64(seed), c_float(td_lambda), c_bool(house_games), count, *arrays
        )
        return games, inputs, targets

    def score_against_search(self, weights: Matrix, games: int) -> float:
        """Return the share of wins when `search` has all the other seats. The deals are always the same."""
        return float(self._library.score_against_search(self._kind, as_ctypes(weights), c_uint64(0), games))
