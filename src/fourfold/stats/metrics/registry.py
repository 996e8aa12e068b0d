"""What a metric declares about itself. Everything that lists or explains metrics reads this."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from fourfold.tally.arrays import Array
from fourfold.tally.ranking import Ranking
from fourfold.tally.steps import Staircase
from fourfold.tally.sweep import Sweep

#: What the function is given:
#: matrix, Counts with the classes on the last axis; class, Counts of one class against the rest;
#: ranking, a Staircase; loss, the number of classes; calibration, Bins; cost, Moments.
Family = Literal["matrix", "class", "ranking", "loss", "calibration", "cost"]

Function = TypeVar("Function", bound=Callable[..., Any])


class Share(NamedTuple):
    """Some rows out of others. Declaring a proportion this way gives it Wilson's interval."""

    part: Array
    whole: Array


@dataclass(frozen=True)
class Sampling:
    """How a ranking metric varies from sample to sample."""

    #: Its derivative by the mass of each group of a sweep.
    influence: Callable[[Sweep], Array]
    #: How many rows of a plain proportion a ranking is worth.
    worth: Callable[[Ranking], float]
    method: str
    #: The exact variance, given the value; without it the influence on an outline serves.
    variance: Callable[[Staircase, float], float] | None = None
    #: Whether a good model's shortfall is many slight errors, and not a few whole ones.
    has_small_errors: bool = False
    #: Without an exact variance: how far it overshoots, by value, worth and distinct scores.
    bias: Callable[[float, float, int], float] | None = None
    #: The influence for paired tests, where one whole row changes more than the derivative says.
    jackknife: Callable[[Sweep], Array] | None = None


@dataclass(frozen=True, eq=False)
class Metric:
    function: Callable[..., Any] = field(repr=False)
    title: str
    family: Family
    best: Literal["high", "low"] | None = "high"
    bounds: tuple[float, float] = (0, 1)
    #: For two classes. Count metrics use TP, FP, FN, TN, N and β, and are tested against this text.
    formula: str = ""
    #: For more than two classes, where that differs.
    general_formula: str = ""
    undefined: str = ""
    #: Other names. Each is accepted as input, with underscores for spaces.
    aka: tuple[str, ...] = ()
    #: Set where the denominator is fixed by the truth, so that two models are judged on equal rows.
    among: Literal["all", "positives", "negatives"] | None = None
    #: Set where it is the largest class's value of a per-class proportion: that one's name.
    largest_of: str | None = None
    #: Set where it is a ranking metric from 0 to 1, stretched to these bounds: that one's name.
    stretches: str | None = None
    #: As high for a reversed score as for a right one.
    ignores_direction: bool = False
    #: The title begins with a name, which keeps its capital in a sentence.
    is_named: bool = False
    #: Shown as a percentage.
    is_share: bool = False
    #: Needs one score per class, and more than two classes.
    needs_many_classes: bool = False
    sampling: Sampling | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Callable[[str], "Metric"], tuple[str]]:
        return _named, (self.name,)

    @property
    def span(self) -> float:
        return self.bounds[1] - self.bounds[0]

    @property
    def is_per_class(self) -> bool:
        return self.family in ("class", "ranking") and not self.needs_many_classes

    @property
    def needs_matrix(self) -> bool:
        return self.family in ("matrix", "class", "cost")

    @property
    def texts(self) -> tuple[str, str, str]:
        """The plain meaning, when it helps and when it misleads: the docstring's paragraphs."""
        parts = re.split(r"\n\n(?:Helps|Misleads): ", inspect.getdoc(self.function) or "")
        meaning, helps, misleads = (" ".join(part.split()) for part in [*parts, "", ""][:3])
        return meaning, helps, misleads


METRICS: dict[str, Metric] = {}


def _named(name: str) -> Metric:
    return METRICS[name]


def metric(title: str, family: Family, **traits: Any) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        METRICS[function.__name__] = Metric(function, title, family, **traits)
        return function

    return declare


def ratio(part: Array | float, whole: Array | float) -> Array:
    """NaN, never 0 or infinity, where there is nothing to divide by."""
    is_zero = whole == 0
    result: Array = np.divide(
        part, np.where(is_zero, np.nan, whole) if np.count_nonzero(is_zero) else whole
    )
    return result
