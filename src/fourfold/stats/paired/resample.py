"""Paired resampling: every model is judged again on the same randomly reweighted rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.stats import counting
from fourfold.stats.asks import Ask
from fourfold.stats.cutoffs.choice import Choice
from fourfold.stats.draws import gamma_cells
from fourfold.stats.metrics.registry import ratio
from fourfold.stats.paired.gaps import Noise
from fourfold.stats.scorecard import Scorecard
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts
from fourfold.tally.rows import Prediction
from fourfold.tally.sampling import sample
from fourfold.tally.sweep import Sweep
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import scaled

_RESAMPLES = 300
_ROWS = 5000


class _Resamples:
    """A sample of the rows, and for each resample a factor on each row's weight."""

    def __init__(self, cards: Sequence[Scorecard]) -> None:
        truth = cards[0].tallies.truth
        per_class = max(4, _ROWS // truth.classes)
        self.models = sample([card.tallies for card in cards], per_class)
        rows = self.models[0].truth
        self.mass = rows.weights.mass if rows.weights else np.ones(len(rows))
        count = rows.weights.count if rows.weights else None
        self.count = np.ones(len(rows)) if count is None else count

        # A thinned sample is shaken as hard as data of its own size, and the result scaled back.
        # Shaken only as hard as the full data, a cutoff would never leave its row.
        sizes = np.bincount(truth.codes)
        self._thinning = max(1.0, sizes[sizes > 0].min() / per_class)
        self.factors = gamma_cells(np.ones(len(rows)), self._thinning / self.count, _RESAMPLES)
        held_fixed = rows.codes if rows.shares_are_known else np.zeros(len(rows), np.intp)
        before, after = (
            Counts.of_cells(held_fixed, held_fixed, mass, rows.classes).tp[..., held_fixed]
            for mass in (self.mass, self.mass * self.factors)
        )
        self.factors *= before / after

    def noise(self, values: Sequence[Array], method: str, doubt: Array | None = None) -> Noise:
        """`doubt` is each model's further standard error, which near-copies have in common."""
        table = np.array(values)
        table = table[:, np.isfinite(table).all(axis=0)]
        covariance = np.cov(table) if table.shape[1] > 1 else np.zeros((len(table), len(table)))
        covariance /= self._thinning
        if doubt is not None:
            spread = np.sqrt(covariance.diagonal())
            likeness = np.nan_to_num(ratio(covariance, np.outer(spread, spread))) ** 16
            np.fill_diagonal(likeness, 1)
            covariance += likeness * np.outer(doubt, doubt)
        return Noise(covariance, method, _RESAMPLES - 1)


def of_anything(cards: Sequence[Scorecard], ask: Ask) -> Noise:
    resamples = _Resamples(cards)
    truth = resamples.models[0].truth
    values = np.empty((len(cards), _RESAMPLES))
    for turn, factor in enumerate(resamples.factors):
        shaken = replace(truth, weights=scaled(truth.weights, factor))
        for model, (card, tallies) in enumerate(zip(cards, resamples.models, strict=True)):
            again = Scorecard(Tallies(shaken, tallies.prediction), card.cutoff, card.settings)
            values[model, turn] = again.value(ask)
    return resamples.noise(list(values), "paired resample")


def choosing_anew(cards: Sequence[Scorecard], choices: Sequence[Choice | None], ask: Ask) -> Noise:
    """Each model picks its cutoff again in each resample, so that the choosing counts as noise."""
    resamples = _Resamples(cards)
    code = resamples.models[0].truth.positive
    assert code is not None
    values, flattery = [], []
    for card, choice, tallies in zip(cards, choices, resamples.models, strict=True):
        if choice is None:
            flags = (tallies.predicted(card.cutoff) == code).astype(np.float64)
            tallies = Tallies(tallies.truth, Prediction(scores=flags))
        sweep = _shaken_sweep(tallies, code, resamples)
        if choice is None:
            position = np.full(_RESAMPLES, np.count_nonzero(sweep.scores))
        else:
            position = replace(choice.search, sweep=sweep).best
        curve = counting.along(sweep, code, ask, card.settings)
        values.append(curve[np.arange(_RESAMPLES), position])
        flattery.append(choice.card.value(ask) - card.value(ask) if choice else 0.0)
    # The flattery that cross-fitting takes off is an estimate too, about as noisy as it is large.
    doubt = np.abs(flattery) / 2**0.5
    return resamples.noise(values, "paired resample, cutoffs chosen anew", doubt)


def _shaken_sweep(tallies: Tallies, code: int, resamples: _Resamples) -> Sweep:
    sweep, place = tallies.placed(code)
    slots = sweep.mass.size
    slot = (np.arange(_RESAMPLES)[:, None] * slots + place).ravel()

    def summed(of_row: Array) -> Array:
        sums = np.bincount(slot, (resamples.factors * of_row).ravel(), _RESAMPLES * slots)
        return sums.reshape(_RESAMPLES, 2, -1).swapaxes(0, 1)

    mass, truth, costs = summed(resamples.mass), tallies.truth, None
    if truth.prices is not None:
        left, flagged = (truth.prices.charge(truth.codes, called) for called in (1 - code, code))
        costs = summed(left * resamples.mass), summed(flagged * resamples.mass)
    return Sweep(sweep.scores, mass, mass, summed(resamples.count), costs)
