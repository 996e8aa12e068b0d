"""Labels, scores and weights, read by scikit-learn's rules."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.coded import Coded
from fourfold.scan.encoding import encode
from fourfold.sklearn.handing_on import NotOurs, need
from fourfold.tables.arrays import library_of, listed_floats
from fourfold.tally.arrays import Array
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights

_TEXT = (str, np.str_)
_WHOLE = (int, bool, np.integer, np.bool)


@dataclass(slots=True)
class Labels:
    coded: Coded
    #: The code of each label that occurs.
    code_of: dict[Any, int]

    @classmethod
    def of(cls, column: Any) -> "Labels":
        """All text or all whole numbers, and none missing."""
        try:
            coded = encode(column, "")
        except InputError:
            raise NotOurs from None
        code_of = {coded.values[code]: code for code in coded.used}
        kinds = set(map(type, code_of))
        if not kinds.issubset(_TEXT):
            # To scikit-learn, numbers among objects are of an unknown type.
            need(getattr(getattr(column, "dtype", None), "char", "") != "O")
            need(kinds == {int} or all(map(_is_whole, code_of)))
        return cls(coded, code_of)

    def are(self, label: Any) -> Array:
        """Which rows have this label."""
        codes, code = self.coded.codes, self.code_of.get(label)
        if code == 1 and len(self.coded.values) == 2:
            return codes.view(bool)
        return np.zeros(len(codes), bool) if code is None else codes == code

    def places_in(self, classes: Sequence[Any]) -> Array:
        """Each row's place among `classes`, which must have all labels."""
        place_of = {label: place for place, label in enumerate(classes)}
        need(place_of.keys() >= self.code_of.keys())
        table = np.zeros(len(self.coded.values), np.min_scalar_type(len(classes) - 1))
        table[list(self.code_of.values())] = [place_of[label] for label in self.code_of]
        return self.coded.recoded(table)


def both_labels(y_true: Any, y_pred: Any) -> list[Labels]:
    return spread(Labels.of, (y_true, y_pred), 2 * len(y_true))


def sorted_labels(labels: Collection[Any]) -> list[Any]:
    need(len({isinstance(label, str) for label in labels}) == 1)
    return sorted(labels)


def _is_whole(label: Any) -> bool:
    is_whole_float = isinstance(label, float | np.floating) and label.is_integer()
    return isinstance(label, _WHOLE) or (is_whole_float and abs(label) < 2**63)


def column_of(values: Any, rows: int | None = None) -> Any:
    """A non-empty, one-dimensional column of a kind that we read as scikit-learn does."""
    if type(values) is np.ndarray:
        need(values.ndim == 1)
    elif type(values) in (list, tuple):
        need(values and np.isscalar(values[0]))
    else:
        is_series = type(values).__name__ == "Series" and library_of(values) in ("pandas", "polars")
        need(is_series or (library_of(values) == "pyarrow" and hasattr(values, "type")))
    need(len(values) and rows in (None, len(values)))
    return values


def numbers_of(values: Any, rows: int) -> Array:
    """One or two dimensions of plain numbers; a single column becomes one dimension."""
    if type(values) is not np.ndarray:
        need(type(values) in (list, tuple) or library_of(values))
        try:
            values = np.asarray(values) if (floats := listed_floats(values)) is None else floats
        except (TypeError, ValueError):
            raise NotOurs from None
    need(values.dtype.char in "fd?bhilqBHILQ" and values.ndim in (1, 2) and len(values) == rows)
    need(values.size and values.dtype.isnative)
    numbers: Array = values[:, 0] if values.shape[1:] == (1,) else values
    return numbers


def floats_of(values: Array) -> Array:
    if values.dtype.kind == "f":
        return values
    need(max(int(values.max()), -int(values.min())) <= 2**53)
    return values.astype(np.float64)


def weights_of(sample_weight: Any, rows: int) -> Weights | None:
    """Finite, not negative and not all 0."""
    if sample_weight is None:
        return None
    values = numbers_of(column_of(sample_weight), rows)
    most = 1e60 if values.dtype.kind == "f" else 2**53 / rows
    need(values.ndim == 1 and values.min() >= 0 and 0 < float(values.max()) < most)
    mass = values.astype(np.float64 if values.dtype.kind == "f" else np.int64, copy=False)
    # No interval is wanted here, so they may pass for counts, whose squares cost nothing.
    return Weights(mass, mass)


def listed_labels(labels: Any, present: Sequence[Any]) -> list[Any]:
    """The `labels` argument: distinct, and of the same kind as the data's."""
    need(isinstance(labels, list | tuple | range | np.ndarray))
    listed = Labels.of(column_of(labels if isinstance(labels, np.ndarray) else list(labels)))
    need(len(listed.code_of) == len(labels))
    need(isinstance(labels[0], _TEXT) == isinstance(present[0], _TEXT))
    return list(labels)


def is_label(value: Any) -> bool:
    return isinstance(value, str | int | float | np.integer | np.floating | np.bool)


def is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool)
