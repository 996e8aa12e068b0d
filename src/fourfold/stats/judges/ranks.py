"""Values and intervals of ranking metrics, for one class or averaged over classes."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats import counting, intervals
from fourfold.stats.asks import Ask
from fourfold.stats.influence import effect_of_sharing, row_influences, row_noise, variance_of_sweep
from fourfold.stats.intervals import Interval
from fourfold.stats.metrics import Metric
from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array
from fourfold.tally.sampling import sample
from fourfold.tally.steps import Staircase
from fourfold.tally.tallies import Tallies
from fourfold.tally.threads import spread

Result = TypeVar("Result")

# How classes move together is measured on a sample with about this many scores.
_SAMPLE_SCORES = 100_000


class _Noise(NamedTuple):
    variance: float
    worth: float
    bias: float


class RankJudge:
    def __init__(self, tallies: Tallies, settings: Settings) -> None:
        self._tallies = tallies
        self._settings = settings
        self._values: dict[tuple[Metric, int | None], float] = {}
        self._noises: dict[tuple[Metric, int | None], _Noise] = {}
        self._class_values: dict[Metric, Array] = {}
        self._intervals: dict[Ask, Interval] = {}
        # Of the sample's rows, for the latest metric only.
        self._influences: dict[Metric, dict[int, Array]] = {}

    def value(self, ask: Ask) -> float:
        if ask.code is not None or ask.average == "micro":
            return self._value(ask.metric, ask.code)
        support = self._tallies.truth.support
        by_class = self.class_values(ask.metric)
        return float(counting.averaged(by_class, support, ask.average))

    def class_values(self, metric: Metric) -> Array:
        if metric not in self._class_values:
            each = self._for_each_class(lambda code: self._value(metric, code))
            self._class_values[metric] = np.array(each)
        return self._class_values[metric]

    def class_intervals(self, metric: Metric) -> Interval:
        values = self.class_values(metric)
        each = self._for_each_class(lambda code: self.interval(Ask(metric, code=code)))
        low, high, se = np.array([found[:3] for found in each], np.float64).T
        sampling = Ask(metric).unstretched.metric.sampling
        assert sampling is not None
        return Interval(low, high, se, sampling.method).around(values)

    def interval(self, ask: Ask) -> Interval:
        if ask.metric.stretches:
            low, high, se, method = self.interval(ask.unstretched)
            floor, span = ask.metric.bounds[0], ask.metric.span
            return Interval(floor + span * low, floor + span * high, span * se, method)
        if ask not in self._intervals:
            self._intervals[ask] = self._interval(ask)
        return self._intervals[ask]

    def _interval(self, ask: Ask) -> Interval:
        value, metric = self.value(ask), ask.metric
        if math.isnan(value):
            return intervals.UNDEFINED
        variance, worth, bias = (
            self._joined(ask) if ask.code is None else self._noise(metric, ask.code)
        )
        sampling, settings = metric.sampling, self._settings
        assert sampling is not None
        traits = sampling.method, bias, sampling.has_small_errors
        return intervals.of_variance(value, variance, worth, metric.bounds, settings, *traits)

    def _for_each_class(self, work: Callable[[int], Result]) -> list[Result]:
        truth = self._tallies.truth
        return spread(work, range(truth.classes), len(truth) * truth.classes, each=len(truth))

    def _stairs(self, metric: Metric, code: int | None) -> Staircase:
        return self._tallies.staircase(code, balanced=metric.needs_many_classes)

    def _value(self, metric: Metric, code: int | None) -> float:
        if (metric, code) not in self._values:
            stairs = self._stairs(metric, code)
            value = stairs.measure(metric.function) if stairs.has_both_classes else math.nan
            if metric.needs_many_classes and stairs.has_both_classes:
                # Its staircase is not kept, and making it again would cost more than this does.
                self._noises[metric, code] = self._measure_noise(metric, stairs, value)
            self._values[metric, code] = value
        return self._values[metric, code]

    def _noise(self, metric: Metric, code: int | None) -> _Noise:
        value = self._value(metric, code)
        if (metric, code) not in self._noises:
            stairs = self._stairs(metric, code)
            self._noises[metric, code] = self._measure_noise(metric, stairs, value)
        return self._noises[metric, code]

    def _measure_noise(self, metric: Metric, stairs: Staircase, value: float) -> _Noise:
        sampling = metric.sampling
        assert sampling is not None
        worth = sampling.worth(stairs.ranking)
        if sampling.variance:
            return _Noise(sampling.variance(stairs, value), worth, 0.0)
        assert sampling.bias is not None
        outline, known = stairs.outline, self._tallies.truth.shares_are_known
        bias = sampling.bias(value, worth, len(outline.scores))
        return _Noise(variance_of_sweep(outline, sampling.influence(outline), known), worth, bias)

    @cached_property
    def _sample(self) -> Tallies:
        classes = self._tallies.truth.classes
        return sample([self._tallies], max(2, _SAMPLE_SCORES // classes**2))[0]

    def _joined(self, ask: Ask) -> _Noise:
        """An average's noise: its classes' own, times the effect of their sharing the same rows."""
        metric, truth = ask.metric, self._tallies.truth
        if ask.average == "micro":
            variance, worth, bias = self._noise(metric, None)
        else:
            values = self.class_values(metric)
            parts = counting.class_weights(truth.support, ask.average)
            each = self._for_each_class(
                lambda code: self._noise(metric, code) if parts[code] else _Noise(0, 1, 0)
            )
            variances, worths, biases = np.array(each).T
            # A class of one or two rows cannot show its own noise.
            mean = self.value(ask)
            variances += mean * (1 - mean) / (2 * worths**2)
            variance, worth, bias = (
                parts**2 @ variances,
                1 / (parts**2 / worths).sum(),
                parts @ biases,
            )
            if ask.average == "weighted" and not truth.shares_are_known:
                apart = np.nan_to_num(values - mean) / truth.support.sum()
                variance += apart**2 @ truth.support_squares

        kept = self._influences.get(metric, {})
        self._influences = {metric: kept}
        influences = row_influences(self._sample, ask, kept)
        effect = effect_of_sharing(row_noise(self._sample.truth), influences)
        return _Noise(variance * effect, worth / max(1, effect), bias)
