"""Which classes a page or a chart has room for, and the matrix among them."""

import numpy as np

from fourfold.results.evaluation import Evaluation
from fourfold.results.publishing.plain import Plain, plain
from fourfold.scan.dataset import Dataset

MOST_CLASSES = 120
#: Up to this many classes the page draws the matrix as a table, with every cell.
MOST_IN_TABLE = 12


def largest_classes(data: Dataset, most: int = MOST_CLASSES) -> list[int]:
    """Their codes, in the user's order. The positive class is always one of them."""
    size = data.truth.support.astype(np.float64)
    if data.truth.positive is not None:
        size[data.truth.positive] = np.inf
    return sorted(np.argsort(-size, kind="stable")[:most].tolist())


def scored_classes(ev: Evaluation, most: int) -> list[int]:
    """The classes whose curves are drawn."""
    positive = ev.data.truth.positive
    if ev.card.tallies.prediction.scores is None:
        return []
    if positive is not None and ev.is_binary:
        return [positive]
    return largest_classes(ev.data, most)


def matrix_among(ev: Evaluation, codes: list[int], most: int = MOST_CLASSES**2) -> Plain:
    """The largest cells, as `row × classes + column`, and each class's table against all others."""
    confusion = ev.card.counts.confusion
    place = np.full(confusion.classes, -1)
    place[codes] = np.arange(len(codes))
    actual, predicted = place[confusion.actual], place[confusion.predicted]
    inside = np.flatnonzero((actual >= 0) & (predicted >= 0))
    first = np.where(actual == predicted, np.inf, confusion.mass)[inside]
    # Equal cells stay or go together, or the first classes would look worse than the last.
    most = max(most, len(codes), MOST_IN_TABLE**2)
    kept = inside if len(inside) <= most else inside[first > np.sort(first)[-most - 1]]
    tables = confusion.counts[np.array(codes)]
    return {
        "cells": plain(actual[kept] * len(codes) + predicted[kept]),
        "counts": plain(confusion.mass[kept], 11 if len(kept) < 200 else 6),
        "errors": confusion.errors,
        "all": confusion.mass.sum().item(),
        "cellsLeftOut": len(inside) - len(kept),
        **{name: plain(getattr(tables, name)) for name in ("tp", "fp", "fn", "tn")},
    }
