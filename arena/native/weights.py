"""Where the champion's weights are kept, and in what form."""

from pathlib import Path

from arena.game.rules import Rules

FOLDER = Path(__file__).parents[1] / "weights"
"""The sandbox hides this folder from uploaded bots."""

NETWORKS = {"duel": Rules("duel", 2), "two-seats": Rules("classic", 2), "more-seats": Rules("classic", 3)}
"""Each with one of the tables that it is for, in the order of `TableKind` in features.hpp."""

WEIGHT_UNIT = 4096
"""A weight is stored as this many times its value, in a little-endian 16-bit integer. network.hpp has their order."""


def weights_file(network: str, folder: Path = FOLDER) -> Path:
    return folder / f"{network}.weights"
