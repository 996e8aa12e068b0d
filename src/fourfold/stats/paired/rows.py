"""Paired tests from each row's influence: DeLong's, and the t-test on per-row losses."""

from collections.abc import Callable, Sequence

import numpy as np

from fourfold.stats.asks import Ask
from fourfold.stats.counting import cost_unit
from fourfold.stats.influence import row_influences, row_noise, within_classes
from fourfold.stats.paired.gaps import Noise
from fourfold.stats.scorecard import Scorecard
from fourfold.tally.arrays import Array
from fourfold.tally.sampling import settled_order
from fourfold.tally.threads import spread


def of_ranking(cards: Sequence[Scorecard], ask: Ask) -> Noise:
    plain = ask.unstretched

    def influence(card: Scorecard) -> Array:
        parts = row_influences(card.tallies, plain, paired=True)
        return sum(parts, next(parts))

    sampling = plain.metric.sampling
    method = "paired DeLong" if sampling and sampling.variance else "paired per-row influence"
    covariance = _covariance(cards, influence, row_noise(cards[0].tallies.truth))
    freedom = None
    if sampling and sampling.jackknife and ask.code is not None:
        # The variance then rests on as few rows as the metric is worth.
        freedom = 2 + sampling.worth(cards[0].tallies.staircase(ask.code).ranking)
    return Noise(covariance * ask.metric.span**2, method, freedom)


def of_losses(cards: Sequence[Scorecard], ask: Ask) -> Noise:
    truth, is_cost = cards[0].tallies.truth, ask.metric.family == "cost"
    mass = float(truth.support.sum())
    rows = mass**2 / float(truth.support_squares.sum())

    def influence(card: Scorecard) -> Array:
        if is_cost:
            pull = (
                card.tallies.row_costs(card.cutoff) * cost_unit(ask, mass) - card.value(ask) / mass
            )
        else:
            loss = ask.metric.function(truth.classes).loss
            pull = (card.tallies.row_losses(loss, card.settings.top_k) - card.value(ask)) / mass
        return within_classes(truth, pull) if truth.shares_are_known else pull

    freedom = max(rows - 1, 1)
    squares = truth.weights.squares if truth.weights else np.ones(len(truth))
    covariance = _covariance(cards, influence, squares) * rows / freedom
    return Noise(covariance, "paired t-test on per-row losses", freedom)


def _covariance(
    cards: Sequence[Scorecard], influence: Callable[[Scorecard], Array], squares: Array
) -> Array:
    # Summed in a settled order, so that not even the last digit depends on the rows' order.
    order, root = settled_order([card.tallies for card in cards]), np.sqrt(squares)
    pulls = np.empty((len(cards), len(order)))

    def fill(model: int) -> None:
        (influence(cards[model]) * root).take(order, out=pulls[model], mode="clip")

    spread(fill, range(len(cards)), pulls.size)
    result: Array = pulls @ pulls.T
    return result
