"""The class pairs of two label columns, counted a stretch of rows at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fourfold.sklearn.handing_on import need
from fourfold.sklearn.inputs import Labels, column_of, weights_of
from fourfold.tally.arrays import Array, blocks
from fourfold.tally.confusion import Confusion, pair_totals
from fourfold.tally.threads import spread
from fourfold.tally.weights import Weights

# Short enough for the codes to stay in cache, so that the rows are read from memory only once.
_STRETCH = 1 << 20


class _Stretch(NamedTuple):
    actual: Labels
    predicted: Labels
    cells: Array
    mass: Array


@dataclass(frozen=True)
class Pairs:
    #: Every label of either column, sorted; and those of the truth.
    classes: list[Any]
    in_truth: set[Any]
    actual: Array
    predicted: Array
    mass: Array

    @classmethod
    def of(cls, y_true: Any, y_pred: Any, sample_weight: Any) -> "Pairs":
        rows = len(column_of(y_true))
        columns, weights = (y_true, column_of(y_pred, rows)), weights_of(sample_weight, rows)

        def count(block: slice) -> _Stretch:
            parts = (c if block == slice(0, rows) else c[block] for c in columns)
            a, b = spread(Labels.of, list(parts), 0 if is_plain else 2 * rows)
            sizes = len(a.coded.values), len(b.coded.values)
            part = weights and weights[block]
            return _Stretch(a, b, *pair_totals(a.coded.codes, b.coded.codes, part, *sizes)[:2])

        is_plain = all(type(c) is np.ndarray and c.dtype.kind in "biuf" for c in columns)
        size = min(_STRETCH, max(rows // 2 + 1, _STRETCH // 4)) if is_plain else rows
        stretches = spread(count, blocks(rows, size), rows)
        in_truth = {label for part in stretches for label in part.actual.code_of}
        every = in_truth.union(*(part.predicted.code_of for part in stretches))
        need(len({isinstance(label, str) for label in every}) == 1)
        classes = sorted(every)
        place_of = {label: place for place, label in enumerate(classes)}

        def places(labels: Labels, codes: Array) -> Array:
            return np.array([place_of.get(value, 0) for value in labels.coded.values])[codes]

        found = []
        for a, b, cells, mass in stretches:
            first, second = np.divmod(cells, len(b.coded.values))
            found.append((places(a, first), places(b, second), mass))
        return cls(classes, in_truth, *map(np.concatenate, zip(*found, strict=True)))

    def among(self, labels: Sequence[Any], *, keep_others: bool = False) -> Confusion:
        """In the order of `labels`. Rows with other labels go, or make up one more class."""
        actual, predicted, mass = self.actual, self.predicted, self.mass
        if labels is not self.classes:
            place_of = {label: place for place, label in enumerate(labels)}
            places = np.array([place_of.get(label, len(labels)) for label in self.classes])
            actual, predicted = places[actual], places[predicted]
            if not keep_others:
                inside = (actual < len(labels)) & (predicted < len(labels))
                actual, predicted, mass = actual[inside], predicted[inside], mass[inside]
        return Confusion(len(labels) + keep_others, actual, predicted, mass, mass)

    def dense(self, labels: Sequence[Any]) -> Array:
        cells = self.among(labels)
        weights = Weights(cells.mass, cells.mass)
        return Confusion.of(cells.actual, cells.predicted, weights, len(labels)).dense()

    def as_rows(self) -> dict[str, Array]:
        """The same data as a few weighted rows, for scikit-learn to warn about in its own words."""
        classes = np.array(self.classes)
        every = np.arange(len(classes))
        return {
            "y_true": classes[np.append(self.actual, every)],
            "y_pred": classes[np.append(self.predicted, every)],
            "sample_weight": np.append(self.mass, 0 * every),
        }
