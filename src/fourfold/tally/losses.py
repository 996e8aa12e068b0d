"""The loss of a single row under each scoring rule."""

from typing import Literal

import numpy as np

from fourfold.tally.arrays import Array, blocks
from fourfold.tally.rows import Prediction
from fourfold.tally.threads import spread

Loss = Literal["surprise", "squared_error", "in_top_k"]

#: Probabilities are kept this far from 0 and 1, whatever their type.
CLIP = 2.0**-52


def two_class_loss(loss: Loss, prediction: Prediction, scores: Array, positive: Array) -> Array:
    """From the positive class's score. `positive` may be one value for all rows."""
    chance = prediction.probability(scores).astype(np.float64, copy=False)
    if loss == "squared_error":
        return np.square(chance - positive)
    return _surprise(np.abs(chance - ~positive))


def class_loss(loss: Loss, prediction: Prediction, truth: Array, top_k: int) -> Array:
    """From one score per class."""
    all_scores = prediction.scores
    assert all_scores is not None

    def of_block(block: slice) -> Array:
        scores, own = all_scores[:, block], (truth[block], np.arange(block.stop - block.start))
        if loss == "surprise":
            return _surprise(prediction.probability(scores[own]).astype(np.float64))
        if loss == "squared_error":
            error = prediction.probability(scores).astype(np.float64, copy=False)
            error[own] -= 1
            summed: Array = np.einsum("kn,kn->n", error, error)
            return summed / 2 if len(scores) == 2 else summed
        # Tied classes share the places that are left, so that column order cannot matter.
        ahead, level = (scores > scores[own]).sum(axis=0), (scores == scores[own]).sum(axis=0)
        share: Array = ((top_k - ahead) / level).clip(0, 1)
        return share

    size = max(256, (1 << 17) // len(all_scores))
    return np.concatenate(spread(of_block, blocks(len(truth), size), all_scores.size))


def _surprise(chance: Array) -> Array:
    logs: Array = np.log(chance.clip(CLIP, 1 - CLIP))
    return np.negative(logs, out=logs)
