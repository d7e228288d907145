"""Fits a linear policy to the arrays of `arena dataset`, and saves it as model.onnx: python imitate.py dataset.npz

It stands in for your own training, which would end with torch.onnx.export or the like.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

STEPS, BATCH, LEARNING_RATE = 1500, 256, 0.1


def fit(observations, masks, actions):
    """Softmax regression over the legal actions, by AdaGrad. Returns the weights, whose last row is the bias."""
    inputs = np.column_stack([observations, np.ones(len(actions), np.float32)])
    weights = np.zeros((inputs.shape[1], masks.shape[1]), np.float32)
    squares, rng = np.full_like(weights, 1e-6), np.random.default_rng(1)
    scale = np.maximum(np.sqrt((inputs**2).mean(axis=0)), 1)[:, None]
    for _ in range(STEPS):
        rows = rng.integers(len(actions), size=BATCH)
        scores = np.where(masks[rows], inputs[rows] @ weights, -np.inf)
        errors = np.exp(scores - scores.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(BATCH), actions[rows]] -= 1
        gradient = inputs[rows].T @ errors
        squares += gradient**2
        weights -= LEARNING_RATE * gradient / np.sqrt(squares) / scale
    return weights


def as_onnx(weights):
    """The first dimension has a name and no size, so that one run can score any number of games."""
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["observations", "weights", "bias"], ["scores"])],
        "policy",
        [helper.make_tensor_value_info("observations", TensorProto.FLOAT, ["games", len(weights) - 1])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["games", weights.shape[1]])],
        [numpy_helper.from_array(weights[:-1], "weights"), numpy_helper.from_array(weights[-1], "bias")],
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with np.load(sys.argv[1]) as data:
        model = as_onnx(fit(data["observations"], data["masks"], data["actions"]))
    onnx.save(model, Path(__file__).with_name("model.onnx"))
