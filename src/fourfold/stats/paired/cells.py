"""Paired tests for count metrics, on the cells of (truth, one model's class, the other's)."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fourfold.stats.asks import Ask
from fourfold.stats.counting import Tables
from fourfold.stats.draws import SEED, draw_count, gamma_cells
from fourfold.stats.metrics.registry import ratio
from fourfold.stats.paired.gaps import Gap, Noise, normal_gap
from fourfold.stats.scorecard import Scorecard
from fourfold.stats.settings import Settings
from fourfold.stats.unseen import typical_weight
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Counts, pair_codes, pair_totals
from fourfold.tally.rows import Truth

_MOST_CELLS = 5000


class _Joint(NamedTuple):
    actual: Array
    first: Array
    second: Array
    mass: Array
    squares: Array


def gaps(cards: Sequence[Scorecard], ask: Ask) -> list[Gap] | None:
    """None where there are too many cells to draw on."""
    truth, settings = cards[0].tallies.truth, cards[0].settings
    is_sampled = truth.weights is not None and not truth.weights.are_counts
    is_exact = ask.metric.among and not ask.average and not is_sampled
    answers = [card.tallies.predicted(card.cutoff) for card in cards]
    found = []
    for a, b in combinations(range(len(cards)), 2):
        joint = _joint(truth, answers[a], answers[b])
        difference = cards[a].value(ask) - cards[b].value(ask)
        if is_exact:
            found.append(_mcnemar(joint, ask, difference, settings))
        elif len(joint.mass) > _MOST_CELLS:
            return None
        else:
            noise = Noise(np.empty(0), "draws on the joint cells")
            variance = _drawn_variance(joint, truth, ask, settings)
            if is_sampled:
                # Draws never leave a row out, and one heavy false alarm can undo a light class.
                variance = max(variance, _swapped_variance(joint, truth, ask, settings))
            found.append(normal_gap(difference, variance, noise, settings))
    return found


def mcnemar_p(first_only: int, second_only: int) -> float:
    """Two-sided and exact: could a fair coin split the disagreements this unevenly?"""
    from scipy.special import betainc

    fewer, more = sorted((first_only, second_only))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0


def _joint(truth: Truth, first: Array, second: Array) -> _Joint:
    classes = truth.classes
    pair = pair_codes(truth.codes, first, classes, classes)
    cell, mass, squares = pair_totals(pair, second, truth.weights, classes**2, classes)
    return _Joint(cell // classes**2, cell // classes % classes, cell % classes, mass, squares)


def _mcnemar(joint: _Joint, ask: Ask, difference: float, settings: Settings) -> Gap:
    actual, first, second, mass, _ = joint
    if ask.code is not None:
        actual, first, second = (codes == ask.code for codes in (actual, first, second))
        mass = mass * (actual == (ask.metric.among == "positives"))
    first_only = int(mass[(first == actual) & (second != actual)].sum())
    second_only = int(mass[(first != actual) & (second == actual)].sum())

    # Bonett and Price: one more disagreement each way, so that none seen is not taken for proof.
    rows = int(mass.sum()) + 2
    centre = ask.sign * (first_only - second_only) / rows
    se = math.sqrt(((first_only + second_only + 2) / rows - centre**2) / rows)
    low = min(difference, max(-1, centre - settings.z * se))
    high = max(difference, min(1, centre + settings.z * se))
    return Gap(difference, low, high, se, mcnemar_p(first_only, second_only), "exact McNemar")


def _drawn_variance(joint: _Joint, truth: Truth, ask: Ask, settings: Settings) -> float:
    # The prior: in each class, a part of a row that only the one model gets right, and the other.
    present = np.flatnonzero(truth.support)
    wrong = np.roll(present, 1) if len(present) > 1 else (present + 1) % truth.classes
    weight = typical_weight(truth.support, truth.support_squares)[present]
    part = 1 / max(2, len(present))
    imagined = [
        _Joint(present, present, wrong, part * weight, part * weight**2),
        _Joint(present, wrong, present, part * weight, part * weight**2),
    ]
    actual, first, second, mass, squares = map(np.concatenate, zip(joint, *imagined, strict=True))

    drawn = gamma_cells(mass, squares, draw_count(len(mass), 200))
    if truth.shares_are_known:
        totals = Counts.of_cells(actual, actual, drawn, truth.classes).tp
        drawn *= truth.support[actual] / totals[:, actual]
    return _variance(_Joint(actual, first, second, drawn, squares), truth, ask, settings)


def _swapped_variance(joint: _Joint, truth: Truth, ask: Ask, settings: Settings) -> float:
    """The gap's variance if each row's two answers had been dealt to the models by a coin."""
    rows = np.rint(np.fmax(ratio(joint.mass**2, joint.squares), 1)).astype(np.int64)
    size = draw_count(2 * len(rows), 200), len(rows)
    swapped = np.random.default_rng(SEED).binomial(rows, 0.5, size) / rows
    mass = np.concatenate([swapped * joint.mass, (1 - swapped) * joint.mass], axis=1)
    first, second = np.append(joint.second, joint.first), np.append(joint.first, joint.second)
    return _variance(
        _Joint(np.tile(joint.actual, 2), first, second, mass, mass), truth, ask, settings
    )


def _variance(draws: _Joint, truth: Truth, ask: Ask, settings: Settings) -> float:
    of_first, of_second = (
        Tables(Counts.of_cells(draws.actual, said, draws.mass, truth.classes), settings).value(ask)
        for said in (draws.first, draws.second)
    )
    apart = of_first - of_second
    apart = apart[~np.isnan(apart)]
    return float(apart.var()) if len(apart) else 0.0
