"""Turn a value and its noise into an interval."""

import math
from typing import Any, NamedTuple

import numpy as np

from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array

# The assumed noise counts for as much as this part of an error seen.
_PRIOR_ERRORS = 0.5
_MANY_ERRORS = 20


class Interval(NamedTuple):
    """Numbers, or arrays with one entry for each class."""

    low: Any
    high: Any
    se: Any
    method: str

    def at(self, index: int) -> "Interval":
        return Interval(self.low[index], self.high[index], self.se[index], self.method)

    def around(self, value: Array | float) -> "Interval":
        """Stretched to hold the value, and undefined where that is."""
        se = np.where(np.isnan(value), np.nan, self.se)
        return Interval(np.minimum(self.low, value), np.maximum(self.high, value), se, self.method)


UNDEFINED = Interval(math.nan, math.nan, math.nan, "undefined")


def wilson(share: Array | float, rows: Array | float, z: float) -> tuple[Array, Array]:
    pull = z * z / rows
    reach = np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)
    return np.minimum(np.maximum(low, 0), share), np.maximum(np.minimum(high, 1), share)


def of_share(share: Array, mass: Array, weights: Array, settings: Settings) -> Interval:
    """Wilson's interval, on the number of equal rows that would vary as much as these do.

    `weights` has the typical weight of a miss and of a hit on its first axis.
    """
    rows = mass / (share * weights[0] + (1 - share) * weights[1])
    return Interval(*wilson(share, rows, settings.z), np.sqrt(share * (1 - share) / rows), "Wilson")


def mean_and_sd(values: Array) -> tuple[Array, Array]:
    """Along the last axis, in half the time that NumPy's `std` takes."""
    count = values.shape[-1]
    mean = values.sum(axis=-1) / count
    apart = values - mean[..., None]
    return mean, np.sqrt(np.einsum("...i,...i", apart, apart) / count)


def of_draws(draws: Array, settings: Settings) -> Interval:
    """The middle of the draws, which are on the first axis."""
    ranked = np.sort(draws.T)
    tail = int(len(draws) * settings.alpha / 2)
    low, high = ranked[..., tail], ranked[..., -1 - tail]
    return Interval(low, high, mean_and_sd(ranked)[1], "Dirichlet draws on the cells")


def of_variance(
    value: float,
    variance: float,
    worth: float,
    bounds: tuple[float, float],
    settings: Settings,
    method: str,
    bias: float = 0.0,
    has_small_errors: bool = False,
) -> Interval:
    """A score interval for any bounded figure: Wilson's, with the row count fitted to the variance.

    A variance measured from few errors is too small, and from none it is 0. So it is blended with
    that of a proportion on `worth` rows, which fades out as errors are seen.
    """
    floor, span = bounds[0], bounds[1] - bounds[0]
    if not span:
        return Interval(value, value, 0.0, method)
    share, centre = (min(1, max(0, (x - floor) / span)) for x in (value, value - bias))
    level = share * (1 - share)
    per_row = variance / span**2 / level if level > 1e-14 else 0.0
    # Errors are counted at the assumed size, or once there are many smaller ones, at their own.
    own = level / per_row if has_small_errors and per_row > 1e-18 else 0.0
    errors = max(level * worth, own * own / (own + _MANY_ERRORS))
    rows = (errors + _PRIOR_ERRORS) / (errors * per_row + _PRIOR_ERRORS / worth)
    low, high = wilson(centre, rows, settings.z)
    return Interval(floor + span * low, floor + span * high, math.sqrt(variance), method)
