"""Values and intervals of the metrics that follow from a confusion matrix."""

import math
from dataclasses import replace

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats import counting, intervals
from fourfold.stats.asks import Ask
from fourfold.stats.draws import matrix_draws, table_draws
from fourfold.stats.intervals import Interval
from fourfold.stats.metrics import METRICS, Metric
from fourfold.stats.metrics.registry import Share
from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion, Counts


class CountJudge:
    def __init__(self, confusion: Confusion, settings: Settings, shares_are_known: bool) -> None:
        self.confusion = confusion
        self._settings = settings
        self._shares_are_known = shares_are_known
        self._class_intervals: dict[Metric, Interval] = {}

    def value(self, ask: Ask) -> float:
        return float(counting.value_of(ask, self.confusion.counts, self._settings))

    def class_values(self, metric: Metric) -> Array:
        return counting.values(metric, self.confusion.counts, self._settings)

    def class_intervals(self, metric: Metric) -> Interval:
        if metric not in self._class_intervals:
            found = self._wilson(metric)
            if found is None:
                tables, table = self._table_draws
                draws = counting.values(metric, tables, self._settings)
                low, high, se, method = intervals.of_draws(draws, self._settings)
                found = Interval(low[table], high[table], se[table], method)
            self._class_intervals[metric] = found.around(self.class_values(metric))
        return self._class_intervals[metric]

    def interval(self, ask: Ask) -> Interval:
        if ask.code is not None:
            return self.class_intervals(ask.metric).at(ask.code)
        if ask.average == "micro" and self.confusion.classes > 1:
            return self._through_accuracy(ask)
        if ask.metric.largest_of:
            return self._of_largest(METRICS[ask.metric.largest_of])
        if not ask.average and (found := self._wilson(ask.metric)):
            return found
        if self.confusion.classes == 2:
            return self._of_two_classes(ask)
        return self._of_many_classes(ask)

    def _wilson(self, metric: Metric) -> Interval | None:
        mass = counting.applied(metric, self.confusion.counts, self._settings)
        squares = counting.applied(metric, self.confusion.square_counts, self._settings)
        if not isinstance(mass, Share) or not isinstance(squares, Share):
            return None
        if self._shares_are_known and metric.among not in ("positives", "negatives"):
            return None
        return intervals.of_share(mass, squares, self._settings)

    def _of_largest(self, metric: Metric) -> Interval:
        """Of several close classes one leads by luck, so the lower end allows for each of them."""
        each, leader = self.class_intervals(metric), int(self.class_values(metric).argmax())
        close = max(2, int(np.count_nonzero(each.high >= each.low[leader])))
        stricter = replace(self._settings, confidence=1 - 2 * self._settings.alpha / close)
        low = (
            CountJudge(self.confusion, stricter, self._shares_are_known).class_intervals(metric).low
        )
        return Interval(low.max(), each.high.max(), each.se[leader], each.method)

    @cached_property
    def _table_draws(self) -> tuple[Counts, Array]:
        confusion = self.confusion
        return table_draws(confusion.counts, confusion.square_counts, self._shares_are_known)

    @cached_property
    def _two_class_draws(self) -> Counts:
        drawn, table = self._table_draws
        # A class that the truth lacks stays out of averages, in the draws as in the value.
        present = self.confusion.counts.positives[table] > 0
        if present.all():
            return drawn
        tp, fn = drawn.tp * present, drawn.fn * present
        return Counts(tp, fn[:, ::-1], fn, tp[:, ::-1])

    def _of_two_classes(self, ask: Ask) -> Interval:
        draws = counting.value_of(ask, self._two_class_draws, self._settings)
        if not np.ptp(draws) > 1e-12:
            # With one class in the truth, rows of the other are all that could move the value.
            draws = counting.value_of(ask, self._table_draws[0], self._settings)
        return intervals.of_draws(draws, self._settings)

    @cached_property
    def _matrix_draws(self) -> tuple[Counts, Counts]:
        return matrix_draws(self.confusion)

    def _of_many_classes(self, ask: Ask) -> Interval:
        """Centred on the value, because the draws' small biases add up over many classes."""
        settings, value = self._settings, self.value(ask)
        draws, centre = (counting.value_of(ask, counts, settings) for counts in self._matrix_draws)
        draws = draws[np.isfinite(draws)]
        method, se = (
            "Dirichlet draws on the cells, centred",
            float(draws.std()) if len(draws) else 0,
        )
        if se < 1e-12:
            return Interval(value, value, 0.0, "fixed by the classes")
        floor, span = ask.metric.bounds[0], ask.metric.bounds[1] - ask.metric.bounds[0]
        if math.isinf(span):
            low, high, _, _ = intervals.of_draws(draws, settings)
            shift = value * centre / np.median(draws) ** 2 if value else 1
            return Interval(low * shift, high * shift, se, method)
        mean = (draws.mean() - floor) / span
        share = np.clip((value - (draws.mean() - centre) - floor) / span, 0, 1)
        low, high = intervals.wilson(share, mean * (1 - mean) / (se / span) ** 2, settings.z)
        return Interval(floor + span * low, floor + span * high, se, method)

    @cached_property
    def _accuracy(self) -> Interval:
        return self.interval(Ask(METRICS["accuracy"]))

    def _through_accuracy(self, ask: Ask) -> Interval:
        """Pooled counts follow from accuracy alone, and so does their interval."""
        low, high, se, method = self._accuracy
        right = np.clip([low, high], 1e-12, 1 - 1e-12)
        pooled = Counts(right, 1 - right, 1 - right, self.confusion.classes - 2 + right)
        least, most = np.sort(counting.values(ask.metric, pooled, self._settings))
        return Interval(least, most, se * (most - least) / (high - low or 1), method)
