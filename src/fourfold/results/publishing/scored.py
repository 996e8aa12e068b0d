"""What one class's score gives a chart: counts by cutoff, deciles, a histogram, calibration."""

from collections.abc import Sequence

import numpy as np

from fourfold.results.evaluation import Evaluation
from fourfold.results.plan import Plan
from fourfold.results.publishing.ladder import ladder, positions_at
from fourfold.results.publishing.plain import Plain, plain, records
from fourfold.stats import curves
from fourfold.stats.metrics import METRICS
from fourfold.tally.arrays import Array

_BARS = 40


def cutoffs_of(ev: Evaluation, code: int, most: int) -> list[float]:
    """With the model's own cutoff, and the ends of its near-best band, among them."""
    own = [] if ev.cutoff is None else [ev.cutoff]
    return ladder(ev.card.tallies, code, most, [*own, *(ev.near_best or ())])


def is_cut_by_cost(plan: Plan) -> bool:
    """Whether the near-best band is that of the cost."""
    return bool(plan.rule and plan.rule.goal and plan.rule.goal.metric.family == "cost")


def counts_by_cutoff(ev: Evaluation, code: int, cutoffs: Sequence[float]) -> Plain:
    sweep = ev.card.tallies.sweep(code)
    at = positions_at(sweep, cutoffs)
    tp, fp = sweep.counts.tp, sweep.counts.fp
    positives, negatives = plain(np.array([tp[-1], fp[-1]]))
    return {
        "tp": plain(tp[at]),
        "fp": plain(fp[at]),
        "positives": positives,
        "negatives": negatives,
        "cost": None if sweep.costs is None else plain(sweep.total_cost[at]),
    }


def deciles(ev: Evaluation, code: int) -> list[Plain]:
    gains = curves.gains(ev.card.tallies.sweep(code), 10)
    return records({name: gains[name] for name in ("group", "response_rate", "lift")})


def histogram(ev: Evaluation, code: int) -> Plain:
    """Each side's share in equal stretches of the score. The outer ones take all beyond them."""
    tallies = ev.card.tallies
    sweep = tallies.sweep(code)
    low, high = 0.0, 1.0
    if tallies.prediction.scale != "probability":
        finite = sweep.scores[np.isfinite(sweep.scores)]
        low, high = (float(finite[-1]), float(finite[0])) if len(finite) else (low, high)
        low, high = (low, high) if low < high else (low - 1, high + 1)
    steps = np.arange(1, _BARS) / _BARS
    edges = np.r_[len(sweep.scores), positions_at(sweep, low * (1 - steps) + high * steps), 0]

    def shares(flagged: Array) -> list[float]:
        return plain((-np.diff(flagged[edges]) / (flagged[-1] or 1)).round(5), 3)

    up, down = shares(sweep.counts.tp), shares(sweep.counts.fp)
    return {"low": low, "high": high, "positive": up, "negative": down}


def calibration(ev: Evaluation, code: int | None) -> list[Plain]:
    """Of one class's probability, or with None of the predicted label's."""
    card = ev.card
    if card.lacks(METRICS["ece"]) or not (
        code is None or card.tallies.prediction.has_probabilities
    ):
        return []
    table = curves.calibration(card.tallies.bins(min(card.settings.bins, 50), code), card.settings)
    return records({name: table[name] for name in ("mean_score", "observed", "low", "high")})
