"""The numbers that shape metrics and intervals."""

from dataclasses import dataclass
from numbers import Integral, Real

from fourfold.caching import cached_property
from fourfold.errors import InputError

MOST_BINS = 1000


@dataclass(frozen=True)
class Settings:
    confidence: float = 0.95
    beta: float = 1.0
    top_k: int = 2
    bins: int = 10

    def __post_init__(self) -> None:
        if not (isinstance(self.confidence, Real) and 0.5 <= self.confidence < 1):
            raise InputError(
                f"--confidence is {self.confidence!r}; give a number from 0.5 to under 1, "
                "such as 0.95."
            )
        if not (isinstance(self.beta, Real) and 0 < self.beta <= 1e6):
            raise InputError(
                f"--beta is {self.beta!r}; give a number above 0 and up to a million, such as 2."
            )
        if not (isinstance(self.top_k, Integral) and self.top_k >= 1):
            raise InputError(f"--top-k is {self.top_k!r}; give a whole number of 1 or more.")
        if not (isinstance(self.bins, Integral) and 1 <= self.bins <= MOST_BINS):
            raise InputError(
                f"--bins is {self.bins!r}; give a whole number from 1 to {MOST_BINS:,}."
            )

    @property
    def alpha(self) -> float:
        return 1 - self.confidence

    @cached_property
    def z(self) -> float:
        from statistics import NormalDist

        return NormalDist().inv_cdf(1 - self.alpha / 2)
