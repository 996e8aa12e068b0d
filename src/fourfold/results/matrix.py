"""The confusion matrix, with its labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.choices import MatrixRows, Normalize, check_choice
from fourfold.errors import InputError
from fourfold.scan.classes import Classes
from fourfold.stats.metrics.registry import ratio
from fourfold.tally.arrays import Array
from fourfold.tally.confusion import Confusion

if TYPE_CHECKING:
    import polars as pl

#: Above this many classes, JSON lists the non-zero cells in place of the matrix.
MOST_DENSE = 500
_MOST_ARRAY = 20_000


@dataclass(frozen=True)
class Layout:
    #: Which classes are the rows: actual or predicted.
    rows: str = "actual"
    #: Shares of each row, each column or all, as drawn; None for counts.
    normalize: str | None = None

    def __post_init__(self) -> None:
        check_choice("--rows", self.rows, MatrixRows)
        check_choice("--normalize", self.shares_of, Normalize)

    @property
    def columns(self) -> str:
        return "predicted" if self.rows == "actual" else "actual"

    @property
    def shares_of(self) -> str | None:
        return self.normalize and str(self.normalize).removesuffix("s")


@dataclass(frozen=True, eq=False)
class Matrix:
    """`matrix["yes", "no"]` is the count of rows that are 'yes' and were predicted 'no'."""

    confusion: Confusion
    labels: Classes
    layout: Layout

    @property
    def classes(self) -> list[str]:
        return list(self.labels.names)

    def __getitem__(self, cell: tuple[object, object]) -> float:
        actual, predicted = (self.labels.find(label, "the matrix") for label in cell)
        cells = self.confusion
        count: float = (
            cells.mass[(cells.actual == actual) & (cells.predicted == predicted)].sum().item()
        )
        return count

    def view(self, *, rows: str | None = None, normalize: str | None = None) -> Matrix:
        """The same matrix, laid out another way."""
        return replace(self, layout=Layout(rows or self.layout.rows, normalize))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The counts, with the layout's rows."""
        if len(self.labels) > _MOST_ARRAY:
            raise InputError(
                f"{len(self.labels):,} classes are too many for an array; use .cells()."
            )
        counts = self.confusion.dense()
        return np.asarray(counts if self.layout.rows == "actual" else counts.T, dtype)

    def values(self) -> Array:
        """The counts or the shares, as the layout says."""
        counts, shares_of = np.asarray(self), self.layout.shares_of
        if shares_of is None:
            return counts
        axis = {"row": 1, "column": 0, "all": None}[shares_of]
        return ratio(counts, counts.sum(axis=axis, keepdims=True))

    def frame(self) -> pl.DataFrame:
        """`values()` with a first column that names the rows."""
        import polars as pl

        corner = f"{self.layout.rows} \\ {self.layout.columns}"
        return pl.DataFrame(
            {corner: self.classes, **dict(zip(self.classes, self.values().T, strict=True))}
        )

    def cells(self) -> pl.DataFrame:
        """The non-zero cells."""
        import polars as pl

        return pl.DataFrame(self._listed(np.arange(len(self.confusion.mass))))

    def most_confused(self, count: int = 10) -> list[dict[str, Any]]:
        """The largest cells off the diagonal, each with its share of the actual class."""
        cells = self.confusion
        wrong = np.flatnonzero(cells.actual != cells.predicted)
        chosen = wrong[np.argsort(-cells.mass[wrong], kind="stable")[:count]]
        shares = cells.mass[chosen] / cells.counts.positives[cells.actual[chosen]]
        pairs = zip(self._listed(chosen), shares.tolist(), strict=True)
        return [cell | {"share": share} for cell, share in pairs]

    def _listed(self, chosen: Array) -> list[dict[str, Any]]:
        cells, names = self.confusion, self.labels.names
        parts = (values[chosen].tolist() for values in (cells.actual, cells.predicted, cells.mass))
        return [
            {"actual": names[actual], "predicted": names[predicted], "count": count}
            for actual, predicted, count in zip(*parts, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """Always with actual classes as rows."""
        if len(self.labels) <= MOST_DENSE:
            return {"matrix": self.confusion.dense().tolist()}
        return {"matrix": None, "cells": self._listed(np.arange(len(self.confusion.mass)))}

    def __repr__(self) -> str:
        from fourfold.report.terminal import as_text
        from fourfold.results.text.matrices import matrix_grid

        return as_text([matrix_grid(self)])
