"""Which columns matter: how much the goal suffers on the test rows when one is shuffled."""

import math
from collections.abc import Mapping

import numpy as np

from fourfold.models.features import places
from fourfold.models.model import Model
from fourfold.results.evaluation import Evaluation
from fourfold.tally.arrays import Array
from fourfold.training.judging import Judge

_MOST_ROWS = 10_000
_SHUFFLES = 5
#: Past this many rows to predict, there are fewer shuffles, and then fewer rows.
_BUDGET = 600_000


def importance_of(
    model: Model, judge: Judge, matrix: Array, test: Array, cutoffs: Mapping[str, float], seed: int
) -> list[tuple[str, float, float]]:
    """Each column, the loss and its standard error over the shuffles; the largest loss first."""
    random, columns = np.random.default_rng(seed), len(model.features)
    size = min(len(test), _MOST_ROWS, max(1000, _BUDGET // (2 * columns)))
    shuffles = int(np.clip(_BUDGET // (size * columns), 2, _SHUFFLES))
    rows = np.sort(random.choice(test, size, replace=False))
    table, values = judge.examples.table(rows), matrix[rows]

    def merit(chances: Array) -> float:
        data, plan = judge.report(table, {model.name: chances}, cutoffs, is_bare=True)
        value = Evaluation(data, plan, model.name).card.value(plan.goal)
        # A cost is a sum, so a sample's is scaled up to all test rows.
        return plan.goal.sign * value * (len(test) / size if plan.goal.name == "cost" else 1)

    unshuffled, found = merit(model.probabilities(values)), []
    for feature, place in zip(model.features, places(model.features), strict=True):
        stacked = np.tile(values, (shuffles, 1))
        stacked[:, place] = np.vstack(
            [random.permutation(values[:, place]) for _ in range(shuffles)]
        )
        losses = [unshuffled - merit(c) for c in np.split(model.probabilities(stacked), shuffles)]
        if not any(map(math.isnan, losses)):
            error = np.std(losses, ddof=1) / math.sqrt(shuffles)
            found.append((feature.name, float(np.mean(losses)), float(error)))
    return sorted(found, key=lambda entry: -entry[1])
