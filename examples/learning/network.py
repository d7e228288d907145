"""A small network that says how good a position is for the seat that has just moved. Training and the bot share it."""

from itertools import pairwise

import numpy as np

from arena.rl import OBSERVATION

LAYERS = (192, 64)
NUMBERS, CARDS = 13, 14  # Cards are counted by their numbers, and then come the jokers.


def thresholds(counts, levels):
    """Say of each count whether it reaches each level. A network learns from that far quicker than from the count."""
    return np.hstack([counts >= level for level in levels])


def fitting(numbers, cards):
    """Count the cards that would join a group of this hand."""
    return (cards[:, :NUMBERS] * (numbers > 0)).sum(axis=1)


def could_snatch(numbers, size, value):
    """Count the hand's groups that beat a set as they are, and those that do if they may be split."""
    higher = np.arange(1, NUMBERS + 1) > value[:, None]
    return [((numbers == size[:, None]) & higher).sum(axis=1), ((numbers >= size[:, None]) & higher).sum(axis=1)]


def features(observations, players):
    """Return the network's inputs, a row of flags for each position. Add what you think a good player looks at."""
    counts = observations.astype(np.int8)
    part = {name: counts[:, where] for name, where in OBSERVATION.items()}
    # What is given by seat begins with our own, and has room for five.
    held, laid = part["hand_sizes"][:, :players], part["laid"][:, :players]
    tops, seconds, known = (part[name].reshape(-1, 5, CARDS)[:, :players] for name in ("tops", "seconds", "known"))
    display, scores = part["display"] + part["display_pairs"], laid - held
    top_sizes, top_values = tops.sum(axis=2), (tops > 0).argmax(axis=2) + 1

    # A network is slow to work out by itself how two parts relate, so we tell it. "Theirs" is the next seat's hand.
    ours, theirs = known[:, 0, :NUMBERS], known[:, 1, :NUMBERS]
    groups = [(ours >= size).sum(axis=1) for size in (1, 2, 3, 4)] + [(theirs > 0).sum(axis=1)]
    fits = [fitting(hand, cards) for hand in (ours, theirs) for cards in (display, part["npc"], part["snatched"])]
    chances = could_snatch(ours, top_sizes[:, 1], top_values[:, 1])
    threats = could_snatch(theirs, top_sizes[:, 0], top_values[:, 0])

    return np.hstack(
        [
            thresholds(part["phase"], [1]),
            thresholds(part["turn"][:, :players], [1]),
            thresholds(part["draws_left"], range(1, 6)),
            thresholds(part["deck_size"], [1, 2, 4, 6, 8, 12, 16, 24, 32, 48]),
            thresholds(part["hand"], range(1, 6)),
            thresholds(known[:, 1:].reshape(len(counts), -1), range(1, 4)),
            thresholds(display, range(1, 3)),
            thresholds(part["npc"], range(1, 4)),
            thresholds(part["snatched"], range(1, 3)),
            thresholds(tops[:, :, NUMBERS], [1, 2]),
            thresholds(top_values, range(2, 15)),
            thresholds(top_sizes, range(1, 8)),
            thresholds(seconds.sum(axis=2), range(1, 5)),
            thresholds(held, [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22]),
            thresholds(held - known.sum(axis=2), [1, 2, 3, 5, 7, 9]),  # The cards that are face down.
            thresholds(scores[:, :1] - scores[:, 1:], range(-24, 25, 2)),
            thresholds(np.column_stack(groups), range(1, 10)),
            thresholds(np.column_stack(fits), range(1, 7)),
            thresholds(np.column_stack(chances + threats), [1, 2]),
        ]
    )


def untrained(players, rng):
    """Return random layers. Each has a row of weights for each of its inputs, and then a row of biases."""
    inputs = features(np.zeros((1, OBSERVATION["known"].stop)), players).shape[1]
    sizes = (inputs, *LAYERS, 1)
    return [rng.standard_normal((rows + 1, columns), np.float32) / rows**0.5 for rows, columns in pairwise(sizes)]


def forward(layers, inputs):
    """Return each position's value, and what went into each layer, which training needs."""
    units, below = inputs.astype(np.float32), []
    for layer in layers:
        below.append(units)
        units = units @ layer[:-1]
        units += layer[-1]
        if layer is not layers[-1]:
            np.maximum(units, 0, out=units)
    return units[:, 0], below


def gradients(layers, inputs, targets):
    """Return each layer's gradient of the squared error, by backpropagation."""
    values, below = forward(layers, inputs)
    error, found = (values - targets)[:, None] / len(targets), []
    for layer, units in zip(reversed(layers), reversed(below), strict=True):
        found.insert(0, np.vstack([units.T @ error, error.sum(axis=0)]))
        if layer is not layers[0]:
            error = (error @ layer[:-1].T) * (units > 0)
    return found


def save(path, layers, players, games):
    """Replace the file in one step, so that an interruption never leaves half of it."""
    unfinished = path.with_name(".unfinished.npz")
    np.savez(unfinished, *layers, players=players, games=games)
    unfinished.replace(path)


def load(path):
    """Return the layers, the size of the table that they are for, and how many games they have learnt from."""
    with np.load(path) as saved:
        layers = [saved[name] for name in saved.files if name.startswith("arr_")]
        return layers, int(saved["players"]), int(saved["games"])
