"""Pick the paired test that suits the goal, and correct for the number of pairs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from fourfold.stats.asks import Ask
from fourfold.stats.counting import cost_unit
from fourfold.stats.cutoffs.choice import Choice
from fourfold.stats.paired import cells, resample, rows
from fourfold.stats.paired.gaps import Gap, holm, normal_gap
from fourfold.stats.scorecard import Scorecard

# With fewer rows than this in a class, a variance can be small by luck alone.
_FEW_ROWS = 100


def all_gaps(
    cards: Sequence[Scorecard], choices: Sequence[Choice | None], ask: Ask
) -> dict[tuple[int, int], Gap]:
    """Every pair's gap, first minus second. Each card must have a value for `ask`."""
    pairs = list(combinations(range(len(cards)), 2))
    if not pairs:
        return {}
    family, settings = ask.metric.family, cards[0].settings
    values = [card.value(ask) for card in cards]
    is_chosen = ask.metric.needs_matrix and any(choices)

    if family in ("matrix", "class") and not is_chosen and (exact := cells.gaps(cards, ask)):
        gaps = exact
    else:
        if is_chosen:
            noise = resample.choosing_anew(cards, choices, ask)
        elif family == "ranking":
            noise = rows.of_ranking(cards, ask)
        elif family in ("loss", "cost"):
            noise = rows.of_losses(cards, ask)
        else:
            noise = resample.of_anything(cards, ask)
        least = _one_row(cards[0], ask)
        gaps = [
            normal_gap(values[a] - values[b], noise.of_gap(a, b), noise, settings, least)
            for a, b in pairs
        ]
    adjusted = holm(np.array([gap.p for gap in gaps])).tolist()
    return {
        pair: replace(gap, p_adjusted=p) for pair, gap, p in zip(pairs, gaps, adjusted, strict=True)
    }


def _one_row(card: Scorecard, ask: Ask) -> float:
    """What one row of the rarest class could change; 0 where there are enough of them."""
    truth = card.tallies.truth
    sizes = truth.effective_support[truth.support > 0]
    if truth.classes == 2:
        rows_seen = float(sizes.min())
    elif ask.code is None:
        rows_seen = float(sizes.min() * len(sizes))
    else:
        rows_seen = max(1.0, float(truth.effective_support[ask.code]))
    if rows_seen >= _FEW_ROWS:
        return 0.0
    if ask.metric.family == "cost" and truth.prices is not None:
        mass = float(truth.support.sum())
        weight = float(truth.support_squares.sum()) / mass
        return truth.prices.typical_gap * weight * cost_unit(ask, mass)
    return 1 / float(sizes.sum()) if ask.metric.family == "loss" else 1 / rows_seen
