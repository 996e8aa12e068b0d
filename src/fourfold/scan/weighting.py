"""Check `--weight`, `--count` and `--prevalence`, and turn them into weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.gathering import Numbers
from fourfold.tally.arrays import Array
from fourfold.tally.rows import Truth
from fourfold.tally.weights import Weights, scaled
from fourfold.wording import quoted

# Squares of sums of weights have to stay within a float.
_SMALLEST, _LARGEST = 1e-60, 1e60
_LIGHTEST_CLASS = 1e-100
_RAREST = 1e-12


def weights_of(weight: Numbers | None, count: Numbers | None) -> Weights | None:
    counts = None
    if count is not None:
        values = _checked(count, "count")
        if values.dtype.kind == "f":
            refuse_row(
                count, values != np.floor(values), "A count is a whole number; use --weight."
            )
        if values.sum(dtype=np.float64) >= 2**53:
            raise InputError(f"The counts in {quoted(count.name)} add up to over 2⁵³, the limit.")
        counts = values.astype(np.int64)
    if weight is None:
        return None if counts is None else Weights(counts, counts)
    mass = _checked(weight, "weight").astype(np.float64)
    if not _SMALLEST < mass.max() < _LARGEST:
        raise InputError(
            f"The largest weight in {quoted(weight.name)} is {mass.max():g}. Scale the weights to "
            f"between {_SMALLEST:g} and {_LARGEST:g}; that changes no ratio and no interval."
        )
    return Weights(mass) if counts is None else Weights(mass * counts, counts)


def check_class_weights(truth: Truth, names: Sequence[str]) -> None:
    if truth.weights is None or truth.weights.mass.min() >= _LIGHTEST_CLASS:
        return
    for name, mass in zip(names, truth.support, strict=True):
        if 0 < mass < _LIGHTEST_CLASS:
            raise InputError(
                f"The weights of class {quoted(name)} add up to {mass:g}, under the limit of "
                f"{_LIGHTEST_CLASS:g}. Raise them, or set them to 0 to leave the class out."
            )


def _checked(column: Numbers, noun: str) -> Array:
    values = column.values
    lowest, highest = values.min(), values.max()
    if not (lowest >= 0 and np.isfinite(highest)):
        advice = f"A {noun} must be a finite number of 0 or more."
        refuse_row(column, ~(np.isfinite(values) & (values >= 0)), advice)
    if highest == 0:
        raise InputError(f"Every {noun} in {quoted(column.name)} is 0, which leaves no rows.")
    return values


def refuse_row(column: Numbers, is_bad: Array, advice: str, rows: Array | None = None) -> None:
    """`rows` gives each entry's place in the table, where some were left out."""
    if is_bad.any():
        first = int(is_bad.argmax())
        value = column.values[first]
        found = "is empty" if np.isnan(value) else f"holds {value:g}"
        row = first if rows is None else rows[first]
        raise InputError(f"Column {quoted(column.name)} {found} in data row {row + 1:,}. {advice}")


def parse_prevalence(given: object) -> float:
    try:
        share = float(str(given).strip().replace("%", "e-2"))
    except ValueError:
        share = 0
    if not _RAREST <= share < 1:
        raise InputError(
            f"--prevalence is {given!r}; give a share between 0 and 1, such as 0.02, "
            f"and no less than {_RAREST:g}."
        )
    return share


def at_prevalence(truth: Truth, prevalence: float) -> tuple[Truth, float]:
    """The rows reweighted to the real share of positives, and the factor that corrects odds."""
    assert truth.positive is not None
    if not truth.support.all():
        raise InputError("--prevalence needs rows of both classes, and the truth has only one.")
    shares = np.full(2, 1 - prevalence)
    shares[truth.positive] = prevalence
    factors = shares * truth.support.sum() / truth.support
    weights = scaled(truth.weights, factors[truth.codes])
    odds_factor = float(factors[truth.positive] / factors[1 - truth.positive])
    return replace(truth, weights=weights, shares_are_known=True), odds_factor
