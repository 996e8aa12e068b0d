"""All tallies of one model, each made when it is first needed."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import Array, blocks, in_precision_of
from fourfold.tally.bins import Bins
from fourfold.tally.confusion import Confusion
from fourfold.tally.losses import Loss, class_loss, two_class_loss
from fourfold.tally.moments import Moments
from fourfold.tally.ranking import Ranking, Scores
from fourfold.tally.rows import Prediction, Truth
from fourfold.tally.steps import Staircase
from fourfold.tally.sweep import Sweep
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights, scaled

Made = TypeVar("Made")

# Places take several times the memory of the scores, so only a sample's are kept.
_KEEP_PLACES = 200_000

#: Scores, which of them are positive, and their weights.
Contest = tuple[Array, Array, Weights | None]


class Tallies:
    """A cutoff of None means the model's own labels, else its highest-scoring class, or where
    there are prices and probabilities, the class of least expected cost.
    """

    #: False where classes cannot be given equal mass, as a one-against-one AUC needs.
    can_balance = True

    def __init__(self, truth: Truth, prediction: Prediction) -> None:
        self.truth = truth
        self.prediction = prediction
        self._made: dict[Hashable, Any] = {}

    def __getitem__(self, index: Array) -> "Tallies":
        """Of the rows with these numbers."""
        return Tallies(self.truth[index], self.prediction[index])

    def _once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    @property
    def has_labels(self) -> bool:
        return self.prediction.labels is not None or self.prediction.has_class_scores

    @cached_property
    def _labels(self) -> Array:
        labels, scores = self.prediction.labels, self.prediction.scores
        if labels is not None:
            return labels
        assert scores is not None

        def best(block: slice) -> Array:
            merit = scores[:, block]
            if self.truth.prices is not None and self.prediction.has_probabilities:
                merit = -self.truth.prices.matrix.T @ self.prediction.probability(merit)
            return np.asarray(merit.argmax(axis=0), self.truth.codes.dtype)

        return np.concatenate(spread(best, blocks(len(self.truth), 8192), scores.size))

    def predicted(self, cutoff: float | None) -> Array:
        """The class given to each row."""
        if cutoff is None:
            return self._labels
        flags = self.prediction.flags(cutoff)
        return (flags if self.truth.positive == 1 else ~flags).view(np.uint8)

    def confusion(self, cutoff: float | None) -> Confusion:
        truth = self.truth
        return Confusion.of(truth.codes, self.predicted(cutoff), truth.weights, truth.classes)

    def contest(self, code: int | None, *, balanced: bool = False) -> Contest:
        """One class against the rest, or with None all classes' columns pooled.

        `balanced` gives every class the same mass, which averages over pairs of classes.
        """
        truth, scores = self.truth, self.prediction.scores
        assert scores is not None
        weights = truth.weights
        if code is None:
            if scores.ndim == 1:
                other = 1 - scores if self.prediction.scale == "probability" else -scores
                scores = np.stack([other, scores] if truth.positive == 1 else [scores, other])
            is_own = truth.codes == np.arange(truth.classes, dtype=truth.codes.dtype)[:, None]
            copies = weights and weights[np.tile(np.arange(len(truth)), truth.classes)]
            return scores.ravel(), is_own.ravel(), copies
        if balanced:
            weights = scaled(weights, 1 / truth.support[truth.codes])
        if scores.ndim == 2:
            scores = scores[code]
        elif code != truth.positive:
            scores = -scores
        return scores, truth.is_class(code), weights

    def staircase(self, code: int | None, *, balanced: bool = False) -> Staircase:
        def make() -> Staircase:
            return Staircase(Ranking.of(*self.contest(code, balanced=balanced)))

        # A balanced ranking is three times the size of a plain one and serves a single metric.
        return make() if balanced else self._once(("staircase", code), make)

    def ranking(self, code: int) -> Ranking:
        return self.staircase(code).ranking

    def placed(self, code: int | None, *, balanced: bool = False) -> tuple[Sweep, Array]:
        """A sweep without costs, and each row's place in it."""
        if len(self.truth) * self.truth.classes > _KEEP_PLACES:
            return Sweep.of(*self.contest(code, balanced=balanced))
        key = ("placed", code, balanced)
        return self._once(key, lambda: Sweep.of(*self.contest(code, balanced=balanced)))

    def sweep(self, code: int) -> Sweep:
        """Every cutoff on one class's score; with costs for the positive class of two."""

        def make() -> Sweep:
            truth, order = self.truth, [1 - code, code]
            prices = truth.prices if truth.classes == 2 else None
            if prices and prices.by_row:
                left, flagged = (prices.charge(truth.codes, called) for called in order)
                return Sweep.of(*self.contest(code), row_costs=(left, flagged))[0]
            sweep = self._unpriced_sweep(code)
            return sweep.priced(prices.matrix[order][:, order]) if prices else sweep

        return self._once(("sweep", code), make)

    def _unpriced_sweep(self, code: int) -> Sweep:
        if self.truth.weights is None:
            return Sweep.of_sides(*(side.values for side in self.ranking(code).sides))
        return Sweep.of(*self.contest(code))[0]

    def scores_around(self, code: int, position: int) -> Array:
        """The sweep's scores, such that a cutoff between the two at `position` splits no group."""
        return self.sweep(code).scores

    @property
    def error_bounds(self) -> dict[str, float]:
        """How far each ranking metric can be from exact. Empty where all are exact."""
        return {}

    def by_level(self, column: str, levels: Array) -> tuple["Tallies", Array]:
        """Entries that show how the scores fall in each level of a column, and their levels."""
        return self, levels

    def row_losses(self, loss: Loss, top_k: int) -> Array:
        truth, prediction = self.truth, self.prediction
        if prediction.has_class_scores:
            return class_loss(loss, prediction, truth.codes, top_k)
        scores, positive, _ = self.contest(truth.positive)
        return two_class_loss(loss, prediction, scores, positive)

    def losses(self, loss: Loss, top_k: int) -> list[Moments]:
        """One part for each of two classes, or one for all."""

        def make() -> list[Moments]:
            positive = self.truth.positive
            if self.prediction.has_class_scores or positive is None:
                return [Moments.over(Scores.of(self.row_losses(loss, top_k), self.truth.weights))]
            of_rows = partial(two_class_loss, loss, self.prediction)
            sides = zip(self.ranking(positive).sides, (np.False_, np.True_), strict=True)
            return [Moments.over(side, partial(of_rows, positive=is_so)) for side, is_so in sides]

        return self._once((loss, top_k), make)

    def row_costs(self, cutoff: float | None) -> Array:
        assert self.truth.prices is not None
        return self.truth.prices.charge(self.truth.codes, self.predicted(cutoff))

    def costs(self, cutoff: float | None) -> list[Moments]:
        """One part for each class."""
        truth, prices = self.truth, self.truth.prices
        assert prices is not None
        weights: Weights | None
        if prices.by_row:
            actual, costs, weights = truth.codes, self.row_costs(cutoff), truth.weights
        else:
            cells = self.confusion(cutoff)
            actual, costs = cells.actual, prices.charge(cells.actual, cells.predicted)
            weights = Weights.from_squares(cells.mass, cells.squares)
        parts = (np.flatnonzero(actual == code) for code in range(truth.classes))
        return [Moments.over(Scores.of(costs[part], weights and weights[part])) for part in parts]

    def constant_costs(self) -> Array:
        """For each class, the total cost of giving it to every row."""
        truth, prices = self.truth, self.truth.prices
        assert prices is not None
        if not prices.by_row:
            totals: Array = truth.support @ prices.matrix
            return totals
        mass = truth.weights.mass if truth.weights else 1
        every = (prices.charge(truth.codes, code) * mass for code in range(truth.classes))
        return np.array([np.sort(costs).sum() for costs in every])

    def bins(self, count: int, code: int | None = None) -> Bins:
        """Of one class's probability; by default the positive class's of two, else the label's."""
        truth, prediction = self.truth, self.prediction
        if code is None and prediction.has_one_score:
            code = truth.positive

        def make() -> Bins:
            if code is not None:
                return Bins.of(self.ranking(code), prediction.probability, count)
            ranking = Ranking.of(self.confidence(), self._labels == truth.codes, truth.weights)
            return Bins.of(ranking, np.asarray, count)

        return self._once(("bins", count, code), make)

    def confidence(self) -> Array:
        """The probability that a model with several classes gave to its own label."""
        prediction = self.prediction
        if prediction.confidence is not None:
            return prediction.confidence
        assert prediction.scores is not None
        return prediction.probability(prediction.scores[self._labels, np.arange(len(self.truth))])

    def implied_cutoffs(self) -> tuple[float, float]:
        """The highest score that the labels leave, and the lowest that they flag."""
        scores, flagged = self.prediction.scores, self._labels == self.truth.positive
        assert scores is not None
        left = np.where(flagged, -np.inf, scores).max()
        return float(str(left)), float(str(np.where(flagged, scores, np.inf).min()))

    def rows_scored(self, score: float) -> int:
        """How many rows have just this score."""
        scores = self.prediction.scores
        assert scores is not None
        return self.truth.rows_in(scores == in_precision_of(scores, score))

    def certain_and_wrong(self) -> int:
        """How many rows gave their true class no chance at all."""
        truth, scores = self.truth, self.prediction.scores
        assert scores is not None
        if scores.ndim == 2:
            return truth.rows_in(scores[truth.codes, np.arange(len(truth))] <= 0)
        assert truth.positive is not None
        of_rest, of_own = (side.values for side in self.ranking(truth.positive).sides)
        if not ((of_own[:1] <= 0).any() or (of_rest[-1:] >= 1).any()):
            return 0
        positive = truth.is_class(truth.positive)
        return truth.rows_in((positive & (scores <= 0)) | (~positive & (scores >= 1)))
