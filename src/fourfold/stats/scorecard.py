"""One model at one cutoff: which metrics it has, and each one's value and interval."""

import math
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats import intervals
from fourfold.stats.asks import AVERAGES, Ask
from fourfold.stats.counting import cost_unit
from fourfold.stats.intervals import Interval
from fourfold.stats.judges.counts import CountJudge
from fourfold.stats.judges.means import CalibrationJudge, CostJudge, LossJudge
from fourfold.stats.judges.ranks import RankJudge
from fourfold.stats.metrics import METRICS, Metric
from fourfold.stats.settings import Settings
from fourfold.tally.confusion import Confusion
from fourfold.tally.rows import Prediction
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import Weights


class Judge(Protocol):
    def value(self, ask: Ask) -> float: ...
    def interval(self, ask: Ask) -> Interval: ...


class Outcome(NamedTuple):
    """A matrix and a cost that do not come from one cutoff."""

    confusion: Confusion
    cost: float | None


class Scorecard:
    """A cutoff of None means the model's own labels; without those there is no matrix."""

    def __init__(self, tallies: Tallies, cutoff: float | None, settings: Settings) -> None:
        self.tallies = tallies
        self.cutoff = cutoff
        self.settings = settings
        self.ranks = RankJudge(tallies, settings)
        #: Whether only so many rows may be flagged, which rules out flagging them all.
        self.has_capacity = False
        self._outcome: Outcome | None = None
        self._values: dict[Ask, float] = {}

    def at(self, cutoff: float | None, outcome: Outcome | None = None) -> "Scorecard":
        """At another cutoff, keeping all that no cutoff changes."""
        moved = Scorecard(self.tallies, cutoff, self.settings)
        moved.ranks, moved._outcome = self.ranks, outcome
        return moved

    @property
    def has_matrix(self) -> bool:
        return self.cutoff is not None or self.tallies.has_labels

    @cached_property
    def counts(self) -> CountJudge:
        given = self._outcome
        confusion = given.confusion if given else self.tallies.confusion(self.cutoff)
        return CountJudge(confusion, self.settings, self.tallies.truth.shares_are_known)

    @cached_property
    def _cost(self) -> CostJudge:
        total = self._outcome.cost if self._outcome else None
        return CostJudge(self.tallies, self.settings, self.tallies.costs(self.cutoff), total)

    def _judge(self, metric: Metric) -> Judge:
        match metric.family:
            case "matrix" | "class":
                return self.counts
            case "ranking":
                return self.ranks
            case "cost":
                return self._cost
            case "loss":
                return LossJudge(self.tallies, self.settings)
            case "calibration":
                return CalibrationJudge(self.tallies, self.settings)

    def class_judge(self, metric: Metric) -> CountJudge | RankJudge:
        return self.ranks if metric.family == "ranking" else self.counts

    def value(self, ask: Ask) -> float:
        if ask not in self._values:
            self._values[ask] = self._judge(ask.metric).value(ask)
        return self._values[ask]

    def interval(self, ask: Ask) -> Interval:
        value = self.value(ask)
        if math.isnan(value):
            return intervals.UNDEFINED
        low, high, se, method = self._judge(ask.metric).interval(ask)
        return Interval(min(float(low), value), max(float(high), value), float(se), method)

    def lacks(self, metric: Metric) -> str | None:
        """What the metric needs and this model does not give, if anything."""
        truth, prediction = self.tallies.truth, self.tallies.prediction
        if metric.family == "cost" and truth.prices is None:
            return "costs: give --cost"
        if metric.needs_matrix:
            return None if self.has_matrix else "a cutoff: give --cutoff, as a number or as best"
        if metric.family == "calibration" and prediction.confidence is not None:
            return None
        if prediction.scores is None:
            return "scores: give --score"
        if metric.needs_many_classes and truth.classes < 3:
            return "more than two classes, and a score for each"
        if (
            metric.needs_many_classes
            and metric.family == "ranking"
            and not self.tallies.can_balance
        ):
            return "the class totals before the rows, which an Accumulator does not have"
        needs_probabilities = metric.family == "calibration" or (
            metric.family == "loss" and metric.function(truth.classes).needs_probabilities
        )
        if needs_probabilities and not prediction.has_probabilities:
            return "probabilities, and these scores are none"
        return None

    @cached_property
    def metrics(self) -> list[Metric]:
        return [metric for metric in METRICS.values() if not self.lacks(metric)]

    def has_every_class(self, metric: Metric) -> bool:
        """False for a ranking by one score, whose other class is only its mirror image."""
        is_mirrored = metric.family == "ranking" and self.tallies.prediction.has_one_score
        return metric.is_per_class and not is_mirrored

    def asks(self) -> list[Ask]:
        """Every figure of the model as a whole: plain ones first, then averages."""
        positive = self.tallies.truth.positive
        plain = [Ask(m, code=positive if m.is_per_class else None) for m in self.metrics]
        averaged = [
            Ask(m, how) for m in self.metrics if self.has_every_class(m) for how in AVERAGES
        ]
        return [ask for ask in plain if not ask.lacks_class] + averaged

    @cached_property
    def idle(self) -> "Scorecard":
        """Doing nothing: one class for every row, and the class shares as scores."""
        truth, prediction = self.tallies.truth, self.tallies.prediction
        present = np.flatnonzero(truth.support)
        shares = truth.support / truth.support.sum()
        scores = None
        if prediction.has_class_scores:
            scores = np.repeat(shares[:, None], len(present), axis=1)
        elif prediction.has_one_score:
            scores = np.full(len(present), shares[truth.positive])
        codes = present.astype(truth.codes.dtype)
        weights = Weights.from_squares(truth.support[present], truth.support_squares[present])
        rows = replace(truth, codes=codes, weights=weights, prices=None)
        answers = Prediction(np.full_like(codes, self.idle_class), scores, "probability")
        return Scorecard(Tallies(rows, answers), None, self.settings)

    @property
    def commonest(self) -> int:
        """Of two equal classes it is the one that flags nothing."""
        truth = self.tallies.truth
        largest: list[int] = np.flatnonzero(truth.support == truth.support.max()).tolist()
        return min(largest, key=lambda code: code == truth.positive)

    @cached_property
    def idle_class(self) -> int:
        """What doing nothing answers: the commonest class, or the cheapest that is allowed."""
        truth = self.tallies.truth
        if truth.prices is None:
            return self.commonest
        if self.has_capacity and truth.positive is not None:
            return 1 - truth.positive
        return int(self.tallies.constant_costs().argmin())

    def idle_value(self, ask: Ask) -> float:
        if ask.metric.family == "cost":
            unit = cost_unit(ask, float(self.tallies.truth.support.sum()))
            return float(self.tallies.constant_costs()[self.idle_class]) * unit
        return math.nan if self.idle.lacks(ask.metric) else self.idle.value(ask)
