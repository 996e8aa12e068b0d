"""Read `--cost`: a price for each of the four cells, a column of prices, or a whole matrix."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.classes import Classes
from fourfold.scan.gathering import Numbers
from fourfold.scan.request import Request
from fourfold.scan.typed_matrix import read_matrix
from fourfold.scan.weighting import refuse_row
from fourfold.tally.arrays import Array
from fourfold.tally.prices import Prices
from fourfold.tally.rows import Truth
from fourfold.wording import quoted

#: Whether the row is truly positive, and whether it is flagged.
CELLS = {"tp": (True, True), "fp": (False, True), "fn": (True, False), "tn": (False, False)}


@dataclass(frozen=True)
class Costs:
    fixed: dict[str, float] = field(default_factory=dict)
    #: A column's name or values.
    by_row: dict[str, Any] = field(default_factory=dict)
    matrix: Array | None = None

    @classmethod
    def of(cls, request: Request) -> "Costs | None":
        return None if request.cost is None else cls.parse(request.cost, request.is_transposed)

    @classmethod
    def parse(cls, cost: Any, is_transposed: bool) -> "Costs":
        if isinstance(cost, str) and "=" in cost:
            parts = [part.partition("=") for part in re.split(r"[,;\s]+(?=\w+\s*=)", cost.strip())]
            pairs = [(cell, _number_or_name(price.strip())) for cell, _, price in parts]
        elif isinstance(cost, Mapping):
            pairs = list(cost.items())
        else:
            return cls(matrix=read_matrix(cost, "--cost", is_transposed).astype(np.float64))

        costs = cls()
        for given, price in pairs:
            cell = str(given).strip().lower()
            if cell not in CELLS or cell in costs.fixed or cell in costs.by_row:
                raise InputError(
                    f"--cost names {quoted(given)}. Price each of fn (a miss), fp (a false alarm), "
                    "tp and tn at most once, as in fn=10,fp=1."
                )
            if not isinstance(price, Real):
                costs.by_row[cell] = price
            elif math.isfinite(price):
                costs.fixed[cell] = float(price)
            else:
                raise InputError(f"--cost gives {cell} the price {price}; use a finite number.")
        return costs

    def prices(self, truth: Truth, columns: Mapping[str, Numbers], kept: Array | None) -> Prices:
        if self.matrix is not None:
            return Prices(self.matrix)
        assert truth.positive is not None
        code = {True: truth.positive, False: 1 - truth.positive}
        matrix, by_row = np.zeros((2, 2)), {}
        for cell, price in self.fixed.items():
            matrix[code[CELLS[cell][0]], code[CELLS[cell][1]]] = price
        for cell in self.by_row:
            actual, called = (code[is_so] for is_so in CELLS[cell])
            column, applies = columns[cell], truth.is_class(actual)
            advice = (
                f"Every row that can count as {cell} needs a cost: fill it in, or remove the row."
            )
            refuse_row(column, applies & ~np.isfinite(column.values), advice, kept)
            by_row[actual, called] = np.where(applies, column.values, 0).astype(np.float64)
        return Prices(matrix, by_row)

    def check_against(self, classes: Classes, order_was_given: bool) -> None:
        if self.matrix is None:
            return
        if len(self.matrix) != len(classes):
            raise InputError(
                f"--cost has {len(self.matrix)} rows, but there are {len(classes):,} classes: "
                f"{classes.contents}."
            )
        if not order_was_given and not all(name.lstrip("-").isdigit() for name in classes.names):
            raise InputError(
                "A cost matrix needs the order of its rows and columns. Pass it with --classes, "
                f"as in --classes {quoted(','.join(classes.names))}."
            )


def _number_or_name(text: str) -> float | str:
    if re.fullmatch(r"[+-]?\d+,\d+", text):
        raise InputError(
            f"--cost holds {quoted(text)}. Write numbers without a comma: 1500 or 1.5."
        )
    try:
        return float(text)
    except ValueError:
        return text
