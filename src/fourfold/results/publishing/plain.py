"""Arrays as short, strict JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.tally.arrays import Array

Plain = dict[str, Any]


def plain(values: Array, digits: int = 11) -> list[Any]:
    """Whole numbers stay exact, others keep `digits` digits, and undefined is None."""
    if np.isfinite(values).all() and (values == np.rint(values)).all():
        return [int(value) for value in values.tolist()]
    return [float(f"{v:.{digits}g}") if math.isfinite(v) else None for v in values.tolist()]


def in_full(value: float) -> float | str:
    """A score or a cutoff, never rounded. Infinity is spelt as JavaScript reads it."""
    return value if math.isfinite(value) else json.dumps(value)


def records(columns: Mapping[str, Array], digits: int = 4) -> list[Plain]:
    rows = zip(*(plain(values, digits) for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
