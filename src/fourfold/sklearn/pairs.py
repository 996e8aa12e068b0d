"""The class pairs of two label columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.scan.small_numbers import byte_pairs
from fourfold.sklearn.inputs import both_labels, column_of, sorted_labels, weights_of
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion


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
        y_pred, weights = column_of(y_pred, rows), weights_of(sample_weight, rows)
        if weights is None and (table := byte_pairs(y_true, y_pred)) is not None:
            actual, predicted = table.nonzero()
            mass, in_truth = table[actual, predicted], set(actual.tolist())
            classes = sorted(in_truth.union(predicted.tolist()))
            if len(classes) < len(table):
                actual, predicted = np.searchsorted(classes, (actual, predicted))
            return cls(classes, in_truth, actual, predicted, mass)

        truth, answers = both_labels(y_true, y_pred)
        classes = sorted_labels(truth.code_of | answers.code_of)
        found = Confusion.of(
            truth.places_in(classes), answers.places_in(classes), weights, len(classes)
        )
        return cls(classes, set(truth.code_of), found.actual, found.predicted, found.mass)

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
        return self.among(labels).dense()

    def as_rows(self) -> dict[str, Array]:
        """The same data as a few weighted rows, for scikit-learn to warn about in its own words."""
        classes = np.array(self.classes)
        every = np.arange(len(classes))
        return {
            "y_true": classes[np.append(self.actual, every)],
            "y_pred": classes[np.append(self.predicted, every)],
            "sample_weight": np.append(self.mass, 0 * every),
        }
