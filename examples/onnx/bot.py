"""Plays the ONNX model beside it. Any model will do that maps observations to a score for each action."""

from pathlib import Path

import numpy as np
import onnxruntime

from arena.rl import PolicyBot

# The clock counts the CPU time of all threads, and idle ones would spin.
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.intra_op_num_threads = OPTIONS.inter_op_num_threads = 1
# Loaded once for the process, and not for each game.
MODEL = onnxruntime.InferenceSession(Path(__file__).with_name("model.onnx"), OPTIONS)
INPUT = MODEL.get_inputs()[0]


def scores_of(observations):
    """An export often has a fixed batch size, usually 1. Such a model gets the games in batches of just that size."""
    size = INPUT.shape[0] if isinstance(INPUT.shape[0], int) else len(observations)
    batches = np.pad(observations, ((0, -len(observations) % size), (0, 0))).reshape(-1, size, observations.shape[1])
    return np.concatenate([MODEL.run(None, {INPUT.name: batch})[0] for batch in batches])[: len(observations)]


class OnnxPolicy(PolicyBot):
    def policy(self, observations, masks):
        return np.where(masks, scores_of(observations), -np.inf).argmax(axis=1)
