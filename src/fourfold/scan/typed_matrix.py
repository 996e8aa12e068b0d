"""A matrix as people type it: "10,5;4,1", nested lists or an array."""

import re
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.tables import to_numbers
from fourfold.tally.arrays import Array
from fourfold.wording import counted, listed, quoted


def read_matrix(matrix: Any, option: str, is_transposed: bool) -> Array:
    """Square and finite, with actual classes as its rows."""
    if isinstance(matrix, str):
        lines = re.split(r"\]\s*,?\s*\[|[;\n]", matrix)
        cells = [re.findall(r"[^\s,\[\]]+", line) for line in lines]
        try:
            matrix = [[float(cell) for cell in line] for line in cells if line]
        except ValueError as error:
            raise InputError(
                f'{option} holds something that is no number ({error}). Write it like "10,5;4,1".'
            ) from None
    if isinstance(matrix, list | tuple):
        widths = [len(line) if hasattr(line, "__len__") else 1 for line in matrix]
        if not widths or set(widths) != {len(widths)}:
            lengths = listed([str(width) for width in dict.fromkeys(widths)])
            raise _not_square(
                option, f"has {counted(len(widths), 'row')} of {lengths or 'no'} numbers"
            )
    values = to_numbers(matrix, option)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise _not_square(option, f"has the shape {values.shape}")
    if not np.isfinite(values).all():
        raise InputError(f"{option} holds {quoted(values[~np.isfinite(values)][0])}; use numbers.")
    return values.T if is_transposed else values


def _not_square(option: str, found: str) -> InputError:
    return InputError(
        f'{option} {found}, but needs as many columns as rows, like "10,5;4,1": commas between '
        "cells, semicolons between rows, and no thousands separators."
    )
