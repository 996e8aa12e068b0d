"""The gap between two models, with its interval and p-value."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fourfold.stats.settings import Settings
from fourfold.tally.arrays import Array

_DUST = 1e-14


@dataclass(frozen=True)
class Gap:
    difference: float
    low: float
    high: float
    se: float
    p: float
    method: str
    p_adjusted: float = math.nan

    @property
    def z(self) -> float:
        return self.difference / self.se if self.se else math.nan

    def reversed(self) -> "Gap":
        return replace(self, difference=-self.difference, low=-self.high, high=-self.low)


@dataclass(frozen=True)
class Noise:
    """How the models' values vary together."""

    covariance: Array
    method: str
    #: Student's degrees of freedom, where the normal curve would be too sure.
    freedom: float | None = None

    def of_gap(self, a: int, b: int) -> float:
        own = self.covariance[a, a] + self.covariance[b, b]
        variance = float(own - 2 * self.covariance[a, b])
        return variance if variance > 1e-13 * own else 0.0


def normal_gap(
    difference: float, variance: float, noise: Noise, settings: Settings, least: float = 0.0
) -> Gap:
    """`least` is the narrowest that each side of the interval may be."""
    se = math.sqrt(variance) if variance > _DUST**2 else 0.0
    if noise.freedom is None:
        factor = settings.z
    else:
        from scipy.special import stdtr, stdtrit

        factor = float(stdtrit(noise.freedom, 1 - settings.alpha / 2))
    # Little variance means that the rows were too few or too alike to show it, not certainty.
    reach = max(factor * se, least)
    z = abs(difference) * factor / reach if reach else math.inf if abs(difference) > _DUST else 0.0
    p = math.erfc(z / math.sqrt(2)) if noise.freedom is None else 2 * stdtr(noise.freedom, -z)
    return Gap(difference, difference - reach, difference + reach, se, float(p), noise.method)


def holm(p: Array) -> Array:
    """P-values adjusted so that any false find among them all is as rare as in a single test."""
    order = p.argsort(kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
