"""Fit one recipe on each fold and on all training rows."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from fourfold.errors import InputError
from fourfold.models.features import Feature
from fourfold.models.model import chances_of, corrected
from fourfold.tables.failures import reason
from fourfold.tally.arrays import Array
from fourfold.tally.threads import thread_limit
from fourfold.training.recipes import Recipe
from fourfold.training.splitting import Split
from fourfold.wording import quoted

# Below this many values, threads cost more than they save. Those of boosting and of linear algebra
# spin while they wait for each other, which on a busy machine takes longer than the work.
_WORTH_THREADS, _WORTH_SPINNING = 50_000, 10_000_000


@dataclass(frozen=True)
class Fitted:
    pipeline: Any
    factors: list[float] | None
    #: The probabilities of the folds' held-out rows, in the order of the folds.
    out_of_fold: Array


@dataclass(frozen=True)
class Fitter:
    features: Sequence[Feature]
    matrix: Array
    codes: Array
    classes: int
    weights: Array | None
    split: Split
    seed: int
    balance: bool

    @property
    def held_out(self) -> Array:
        return np.concatenate([held for _, held in self.split.folds])

    def fit(self, name: str, recipe: Recipe, advance: Callable[[], None]) -> Fitted:
        enough = _WORTH_SPINNING if recipe.kind in ("boosted", "logistic") else _WORTH_THREADS
        threads = thread_limit() if self.matrix.size >= enough else 1
        parts = []
        try:
            with ThreadpoolController().limit(limits=threads), warnings.catch_warnings():
                if recipe.kind:
                    warnings.simplefilter("ignore", ConvergenceWarning)
                    warnings.simplefilter("ignore", UserWarning)
                for rows, held in self.split.folds:
                    pipeline = self._pipeline(recipe, rows, threads)
                    parts.append(chances_of(pipeline, self.matrix[held], self.classes))
                    advance()
                pipeline = self._pipeline(recipe, self.split.train, threads)
                advance()
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(
                f"{quoted(name)} cannot be trained on these rows: {reason(error)}. "
                "Leave it out of --models."
            ) from error
        chances = np.concatenate(parts)
        factors = self._factors(chances) if self.balance else None
        return Fitted(pipeline, factors, corrected(chances, factors))

    def _pipeline(self, recipe: Recipe, rows: Array, threads: int) -> Any:
        matrix, codes, weights = self.matrix[rows], self.codes[rows], self._row_weights(rows)
        pipeline = recipe.pipeline(self.features, matrix, codes, self.seed)
        keywords = {} if weights is None else {_weight_keyword(pipeline): weights}
        if recipe.kind == "forest":
            pipeline[-1].n_jobs = threads
        # Numbered without gaps, which XGBoost insists on.
        seen, numbers = np.unique(codes, return_inverse=True)
        pipeline.fit(matrix, numbers, **keywords)
        pipeline.class_places_ = seen.astype(np.int64)
        if recipe.kind == "forest":
            pipeline[-1].n_jobs = None
        elif recipe.kind == "tree":
            _soften(pipeline[-1].tree_)
        return pipeline

    def _row_weights(self, rows: Array) -> Array | None:
        if self.weights is None and not self.balance:
            return None
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        if self.balance:
            weights = weights / self._class_shares(rows)[self.codes[rows]]
        scaled: Array = weights / weights.mean()
        return scaled

    def _class_shares(self, rows: Array) -> Array:
        weights = None if self.weights is None else self.weights[rows]
        mass = np.bincount(self.codes[rows], weights, self.classes)
        shares: Array = mass / mass.sum()
        return shares

    def _factors(self, chances: Array) -> list[float]:
        """What undoes the balancing. In theory it is each class's share, but a model that averages
        or shrinks was pushed less far than that: take the power of it that brings the held-out
        probabilities back to the real shares.
        """
        held = self.held_out
        shares, real = self._class_shares(self.split.train).clip(1e-12), self._class_shares(held)
        weights = None if self.weights is None else self.weights[held]

        def miss(power: float) -> float:
            promised = np.average(corrected(chances, (shares**power).tolist()), 0, weights)
            return float(np.abs(promised - real).sum() + 1e-4 * real.min() * abs(power - 1))

        factors: list[float] = (shares ** min(np.linspace(0, 1.5, 61).tolist(), key=miss)).tolist()
        return factors


def _weight_keyword(pipeline: Any) -> str:
    path, last = [], pipeline
    while hasattr(last, "steps"):
        name, last = last.steps[-1]
        path.append(name)
    if not has_fit_parameter(last, "sample_weight"):
        raise TypeError("it takes no sample weights, which --balance and --weight need")
    return "__".join([*path, "sample_weight"])


def _soften(tree: Any) -> None:
    """Add one average row to every leaf, so that a few rows of one class do not make it certain."""
    rows = tree.n_node_samples[:, None, None]
    tree.value[:] = (tree.value * rows + tree.value[0]) / (rows + 1)
