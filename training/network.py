"""The network of arena/native/network.hpp in NumPy, learning by AdamW."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_INPUT_UNIT = 8
_MOMENTUM, _SQUARE_DECAY, _WEIGHT_DECAY = 0.9, 0.99, 0.05


class Network:
    def __init__(self, sizes: Sequence[int], rng: np.random.Generator) -> None:
        self.layers: list[Matrix] = [
            rng.standard_normal((inputs + 1, width), np.float32) / np.float32(inputs**0.5)
            for inputs, width in pairwise(sizes)
        ]
        """Each has a row for each input, and then the biases."""
        self.layers[-1] *= 0.1
        self._means, self._squares = ([np.zeros_like(layer) for layer in self.layers] for _ in range(2))
        self._steps = np.zeros(1, np.int64)

    def state(self) -> list[NDArray[Any]]:
        """Return the arrays that learning changes. A checkpoint copies them out and in."""
        return [*self.layers, *self._means, *self._squares, self._steps]

    def weights(self) -> Matrix:
        """Return all the weights in the order in which the native engine reads them."""
        return np.concatenate([layer.ravel() for layer in self.layers])

    def learn(self, inputs: NDArray[np.int8], targets: Matrix, rate: float) -> None:
        """Take one step towards the targets."""
        self._steps += 1
        unbias = (1 - _SQUARE_DECAY ** int(self._steps[0])) ** 0.5
        gradients = self.gradients(inputs, targets)
        for layer, mean, square, gradient in zip(self.layers, self._means, self._squares, gradients, strict=True):
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _SQUARE_DECAY) * (gradient**2 - square)
            # An input that is never set would leave these to shrink into subnormal numbers, which are very slow.
            mean += 1e-20
            square += 1e-20
            layer *= 1 - rate * _WEIGHT_DECAY
            layer -= rate * unbias * mean / (np.sqrt(square) + 1e-8)

    def gradients(self, inputs: NDArray[np.int8], targets: Matrix) -> list[Matrix]:
        """Return each layer's gradient of the loss: cross-entropy for the chances, and squared error for the leads."""
        values = [np.multiply(inputs, 1 / _INPUT_UNIT, dtype=np.float32)]
        for layer in self.layers:
            sums = values[-1] @ layer[:-1]
            sums += layer[-1]
            values.append(sums if layer is self.layers[-1] else np.maximum(sums, 0, out=sums))
        outputs = values.pop()
        chances = outputs[:, : outputs.shape[1] // 2]
        chances[:] = (1 + np.tanh(chances / 2)) / 2
        error = np.nan_to_num(outputs - targets) / len(inputs)
        gradients = []
        for layer, below in zip(reversed(self.layers), reversed(values), strict=True):
            gradients.append(np.vstack([below.T @ error, error.sum(axis=0)]))
            if layer is not self.layers[0]:
                error = error @ layer[:-1].T
                error *= below > 0
        return gradients[::-1]
