"""Values and intervals of what is a mean over rows: losses, cost and calibration error."""

import math
from typing import NamedTuple

import numpy as np

from fourfold.stats import intervals
from fourfold.stats.asks import Ask
from fourfold.stats.counting import cost_unit
from fourfold.stats.intervals import Interval
from fourfold.stats.metrics.probability import MeanLoss
from fourfold.stats.settings import Settings
from fourfold.stats.unseen import weights_in_bins
from fourfold.tally.moments import Moments
from fourfold.tally.tallies import Tallies

_METHOD = "per-row variance, score interval"


def _of_mean(
    parts: list[Moments],
    mean: float,
    bounds: tuple[float, float],
    typical: float,
    tallies: Tallies,
    settings: Settings,
) -> Interval:
    whole = sum(parts, Moments())
    scatter = sum(p.spread for p in parts) if tallies.truth.shares_are_known else whole.spread
    worth = whole.mass**2 / whole.squares * ((bounds[1] - bounds[0]) / typical if typical else 1)
    return intervals.of_variance(mean, scatter / whole.mass**2, worth, bounds, settings, _METHOD)


class LossJudge(NamedTuple):
    tallies: Tallies
    settings: Settings

    def _parts(self, ask: Ask) -> tuple[MeanLoss, list[Moments]]:
        declared: MeanLoss = ask.metric.function(self.tallies.truth.classes)
        return declared, self.tallies.losses(declared.loss, self.settings.top_k)

    def value(self, ask: Ask) -> float:
        return sum(self._parts(ask)[1], Moments()).mean

    def interval(self, ask: Ask) -> Interval:
        declared, parts = self._parts(ask)
        return _of_mean(parts, self.value(ask), (0, declared.worst), declared.typical, *self)


class CostJudge(NamedTuple):
    tallies: Tallies
    settings: Settings
    charges: list[Moments]
    #: Stands in for the charges' own total, where that was cross-fitted.
    total: float | None = None

    def value(self, ask: Ask) -> float:
        whole = sum(self.charges, Moments())
        return (whole.total if self.total is None else self.total) * cost_unit(ask, whole.mass)

    def interval(self, ask: Ask) -> Interval:
        prices, mass = self.tallies.truth.prices, sum(part.mass for part in self.charges)
        assert prices is not None
        scale = mass * cost_unit(ask, mass)
        mean, typical = self.value(ask) / scale, prices.typical_gap
        found = _of_mean(self.charges, mean, prices.bounds, typical, self.tallies, self.settings)
        return Interval(found.low * scale, found.high * scale, found.se * scale, found.method)


class CalibrationJudge(NamedTuple):
    tallies: Tallies
    settings: Settings

    def value(self, ask: Ask) -> float:
        value: float = ask.metric.function(self.tallies.bins(self.settings.bins))
        return value

    def interval(self, ask: Ask) -> Interval:
        bins, z = self.tallies.bins(self.settings.bins), self.settings.z
        used = bins.mass.sum(axis=0) > 0
        mass, squares = bins.mass.sum(axis=0)[used], bins.squares.sum(axis=0)[used]
        promised, seen = bins.promised.sum(axis=0)[used] / mass, bins.mass[1, used] / mass
        of_side = weights_in_bins(bins.mass[:, used], bins.squares[:, used])
        # Shrunk by two rows towards the promise, so that a small bin is never free of noise.
        rows = mass / of_side.max(axis=0)
        rate = (rows * seen + 2 * promised.clip(0, 1)) / (rows + 2)
        weight = rate * of_side[0] + (1 - rate) * of_side[1]
        noise = np.sqrt(mass * weight * rate * (1 - rate)) / mass.sum() + 1e-15
        gap = (promised - seen) * mass / mass.sum()

        # Noise adds to an absolute gap, most where the true gap is small.
        bias = float((noise * np.exp(-((gap / noise) ** 2) / 8)).sum()) * math.sqrt(2 / math.pi)
        # Where the bins' gaps are large and differ, it also matters how many rows fall in each.
        value = self.value(ask)
        pulls = np.sign(gap) * (promised - np.c_[[0, 1]]) - value
        by_rows = (bins.squares[:, used] * pulls**2).sum() / mass.sum() ** 2
        se = math.sqrt(max((noise**2).sum(), by_rows))
        unseen = z * z * squares.sum() / mass.sum() ** 2 / 2
        low, high = max(0.0, value - bias - z * se), min(1.0, value + z * se + unseen)
        return Interval(low, high, se, "per-bin variance, corrected for noise")
