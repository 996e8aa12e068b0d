"""Values and intervals of the metrics that follow from a confusion matrix."""

import math
from dataclasses import replace

import numpy as np

from fourfold.caching import cached_property
from fourfold.stats import counting, intervals
from fourfold.stats.asks import Ask
from fourfold.stats.counting import Tables
from fourfold.stats.draws import matrix_draws, table_draws
from fourfold.stats.intervals import Interval
from fourfold.stats.metrics import METRICS, Metric
from fourfold.stats.metrics.registry import Share, ratio
from fourfold.stats.settings import Settings
from fourfold.stats.unseen import Peers, peers_of, steadied_weights, typical_weight
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion, Counts

_NO_NOISE = 1e-12


class CountJudge:
    def __init__(self, confusion: Confusion, settings: Settings, shares_are_known: bool) -> None:
        self.confusion = confusion
        self._settings = settings
        self._shares_are_known = shares_are_known
        self._seen = Tables(confusion.counts, settings)
        self._class_intervals: dict[Metric, Interval] = {}

    def value(self, ask: Ask) -> float:
        return float(self._seen.value(ask))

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
        if not isinstance(mass, Share):
            return None
        if self._shares_are_known and metric.among not in ("positives", "negatives"):
            return None
        tables = self.confusion.square_counts, *self._peers
        shares = mass, *(counting.applied(metric, counts, self._settings) for counts in tables)
        seen, squares, *peers = (np.array([whole - part, part]) for part, whole in shares)
        weights = steadied_weights(seen, squares, typical_weight(*peers))
        return intervals.of_share(ratio(*mass), mass.whole, weights, self._settings)

    @cached_property
    def _peers(self) -> Peers:
        return peers_of(self.confusion, self._shares_are_known)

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
        return table_draws(self.confusion, self._peers, self._shares_are_known)

    @cached_property
    def _two_class_draws(self) -> Tables:
        drawn, table = self._table_draws
        # A class that the truth lacks stays out of averages, in the draws as in the value.
        present = self.confusion.counts.positives[table] > 0
        if not present.all():
            tp, fn = drawn.tp * present, drawn.fn * present
            drawn = Counts(tp, fn[:, ::-1], fn, tp[:, ::-1])
        return Tables(drawn, self._settings)

    def _of_two_classes(self, ask: Ask) -> Interval:
        found = intervals.of_draws(self._two_class_draws.value(ask), self._settings)
        if found.se > _NO_NOISE:
            return found
        # With one class in the truth, rows of the other are all that could move the value.
        draws = Tables(self._table_draws[0], self._settings).value(ask)
        return intervals.of_draws(draws, self._settings)

    @cached_property
    def _matrix_draws(self) -> list[Tables]:
        return [
            Tables(counts, self._settings) for counts in matrix_draws(self.confusion, self._peers)
        ]

    def _of_many_classes(self, ask: Ask) -> Interval:
        """Centred on the value, because the draws' small biases add up over many classes."""
        settings, value = self._settings, self.value(ask)
        draws, centre = (tables.value(ask) for tables in self._matrix_draws)
        draws = draws[np.isfinite(draws)]
        mean, se = intervals.mean_and_sd(draws)
        if se < _NO_NOISE:
            return Interval(value, value, 0.0, "fixed by the classes")
        method = "Dirichlet draws on the cells, centred"
        floor, span = ask.metric.bounds[0], ask.metric.span
        if math.isinf(span):
            low, high, _, _ = intervals.of_draws(draws, settings)
            shift = value * centre / np.median(draws) ** 2 if value and centre > 0 else 1
            return Interval(low * shift, high * shift, se, method)
        share = min(1, max(0, (value - (mean - centre) - floor) / span))
        rows = (mean - floor) * (floor + span - mean) / se**2
        low, high = intervals.wilson(share, rows, settings.z)
        return Interval(floor + span * low, floor + span * high, se, method)

    @cached_property
    def _accuracy(self) -> tuple[Interval, Counts]:
        """Its interval, and the pooled counts at the two ends, which follow from it alone."""
        found = self.interval(Ask(METRICS["accuracy"]))
        right = np.clip(found[:2], 1e-12, 1 - 1e-12)
        return found, Counts(right, 1 - right, 1 - right, self.confusion.classes - 2 + right)

    def _through_accuracy(self, ask: Ask) -> Interval:
        (low, high, se, method), pooled = self._accuracy
        least, most = sorted(counting.values(ask.metric, pooled, self._settings).tolist())
        return Interval(least, most, se * (most - least) / (high - low or 1), method)
