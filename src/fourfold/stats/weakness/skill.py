"""How well a model does within a group, in a way that the group's base rate cannot change."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fourfold.tally.arrays import Array

#: A group needs this many rows of each of two classes, or twice as many in all, to be judged.
LEAST_ROWS = 10
#: A smaller shortfall is not worth a reader's time, however certain it is.
LEAST_GAP = 0.05

_TINY = 1e-300


@dataclass(frozen=True)
class Skill:
    """For two classes the AUC inside the group; for more, accuracy adjusted for the class mix."""

    value: Array
    #: How many rows of a plain proportion the value is worth; 0 where the group is too small.
    worth: Array

    @classmethod
    def of(cls, histograms: Array, whole: Array, is_ranking: bool) -> "Skill":
        """Shapes are (kinds, ..., *slots) and (kinds, *slots)."""
        mass, squares = histograms[0], histograms[-1]
        by_class = mass.sum(axis=-1)
        if is_ranking:
            negative, positive = mass[..., 0, :], mass[..., 1, :]
            wins = np.einsum("...i,...i", positive, negative.cumsum(axis=-1) - negative / 2)
            rows = by_class**2 / np.maximum(squares.sum(axis=-1), _TINY) + _TINY
            worth = np.where(rows.min(axis=-1) >= LEAST_ROWS, 2.5 / (1 / rows).sum(axis=-1), 0)
            return cls(wins / np.maximum(by_class.prod(axis=-1), _TINY), worth)

        error_rate = whole[0, :, 1] / np.maximum(whole[0].sum(axis=-1), _TINY)
        total = np.maximum(by_class.sum(axis=-1), _TINY)
        excess = (mass[..., 1].sum(axis=-1) - by_class @ error_rate) / total
        rows = total**2 / np.maximum(squares.sum(axis=(-1, -2)), _TINY)
        accuracy = whole[0, :, 0].sum() / whole[0].sum()
        return cls((accuracy - excess).clip(0, 1), np.where(rows >= 2 * LEAST_ROWS, rows, 0))

    def short_of(self, other: "Skill") -> Array:
        """In standard errors, by the larger of the two variances; 0 where it is too small."""
        variance = np.maximum(self.value * (1 - self.value), other.value * (1 - other.value))
        worth = self.worth * other.worth / np.maximum(self.worth + other.worth, 1)
        gap = other.value - self.value
        return np.where(gap >= LEAST_GAP, gap * np.sqrt(worth / np.maximum(variance, 0.01)), 0)

    def shortfall(self, overall: "Skill", inside: Array, whole: Array) -> Array:
        """Against the column's other groups, and only where it is short of all rows too.

        Inside any group of a column that the model uses, scores spread less and rank worse.
        `inside` and `whole` stack the sums of worth × value and of worth over its finest groups.
        """
        weighted, worth = whole.reshape(2, *[1] * (inside.ndim - 1)) - inside
        has_others = worth > 1
        others = Skill(
            np.where(has_others, weighted / np.maximum(worth, 1), overall.value),
            np.where(has_others, worth, overall.worth),
        )
        return np.where(overall.value - self.value >= LEAST_GAP, self.short_of(others), 0)


def bar(tried: int, alpha: float) -> float:
    """The shortfall that luck exceeds among this many groups in only `alpha` of all runs."""
    return -NormalDist().inv_cdf(alpha / max(1, tried))


def weak_groups(histograms: Array, is_ranking: bool, alpha: float) -> Array:
    """Which groups of one column, given as (kinds, groups, *slots), are weak."""
    whole = histograms.sum(axis=1)
    skill, overall = (Skill.of(counts, whole, is_ranking) for counts in (histograms, whole))
    parts = np.stack([skill.worth * skill.value, skill.worth])
    shortfall = skill.shortfall(overall, parts, parts.sum(axis=1))
    is_weak: Array = shortfall > bar(int(np.count_nonzero(skill.worth)), alpha)
    return is_weak
