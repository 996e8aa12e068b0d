"""Several models' or classes' tables as one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def stacked(key: str, frames: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """With a first column `key` that says whose each row is. Columns that one lacks are null."""
    import polars as pl

    keyed = [
        frame.select(pl.lit(name).alias(key), pl.all())
        for name, frame in frames.items()
        if frame.width
    ]
    return pl.concat(keyed, how="diagonal_relaxed") if keyed else pl.DataFrame()
