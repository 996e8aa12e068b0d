"""A column as a few named groups: values as they are, numbers and dates in quantile bins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fourfold.scan.encoding import encode
from fourfold.scan.spelling import text_of
from fourfold.tables import Table
from fourfold.tables.frames import to_polars
from fourfold.tables.names import is_named_code, unpatterned
from fourfold.tally.arrays import Array
from fourfold.tally.weights import Weights

if TYPE_CHECKING:
    import polars as pl

#: A column of numbers with more different values than this goes into bins.
MOST_UNBINNED = 20
_SAMPLE = 50_000


class Kept(NamedTuple):
    """The table's rows that are judged, and how many each stands for. None: all, and one."""

    places: Array | None
    counts: Array | None

    @classmethod
    def of(cls, places: Array | None, weights: Weights | None) -> Kept:
        counts = None if weights is None else weights.count
        return cls(places, counts if counts is not None and counts.dtype.kind == "i" else None)


@dataclass(frozen=True)
class Levels:
    """Codes run over `names`; the code after the last name is for blanks."""

    column: str
    codes: Array
    #: Each level's value, or for bins, each one's upper edge.
    names: list[str]
    is_ordered: bool = False
    is_binned: bool = False

    @property
    def size(self) -> int:
        return len(self.names) + 1

    def where(self, first: int, last: int) -> str:
        """The condition that holds for the levels from `first` to `last`."""
        column, names = self.column, self.names
        if first == len(names):
            return f"{column} is blank"
        if first == last and not self.is_binned:
            return f"{column} = {names[first]}"
        if first == 0:
            return (
                f"{column} <= {names[last]}" if last < len(names) - 1 else f"{column} is not blank"
            )
        below, sign = (names[first - 1], "<") if self.is_binned else (names[first], "<=")
        if last == len(names) - 1:
            return f"{column} {sign.replace('<', '>')} {below}"
        return f"{below} {sign} {column} <= {names[last]}"


def levels_of(
    name: str, column: Any, table: Table, rows: Kept, quantiles: Sequence[float]
) -> Levels | None:
    """None for free text and IDs, where nearly every row has a value of its own."""
    import polars as pl

    series = unpatterned(column if isinstance(column, pl.Series) else to_polars(name, column))
    series = series if rows.places is None else series.gather(rows.places)
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary, pl.Time, pl.Duration):
        return None
    is_text = not _is_ordered(series)
    glance = series.gather_every(max(1, len(series) // _SAMPLE))
    if _is_measure(name, glance.head(200)):
        return _binned(name, series, rows.counts, quantiles)
    if len(glance) > _SAMPLE / 2 and glance.n_unique() > _SAMPLE / 2:
        typed = table.typed(series.cast(pl.String).to_frame()).to_series() if is_text else series
        return _binned(name, typed, rows.counts, quantiles) if _is_ordered(typed) else None

    # The values repeat, so only the distinct ones need a type.
    coded = encode(series, name)
    distinct = [coded.values[code] for code in coded.used]
    values = pl.Series(distinct, dtype=None if is_text else series.dtype)
    is_declared = isinstance(series.dtype, pl.Categorical | pl.Enum) and not table.paths
    if is_text and not is_declared:
        values = table.typed(values.cast(pl.String).to_frame()).to_series()
    if _is_measure(name, values):
        place = np.zeros(len(coded.values), np.uint32)
        place[coded.used] = np.arange(len(values))
        return _binned(name, values.gather(place[coded.codes]), rows.counts, quantiles)

    names = [text for text in dict.fromkeys(map(text_of, values.sort())) if text is not None]
    code_of = {text: code for code, text in enumerate(names)}
    recode = np.zeros(len(coded.values), np.min_scalar_type(len(names)))
    recode[coded.used] = [code_of.get(text_of(value) or "", len(names)) for value in values]
    return Levels(name, coded.recoded(recode), names, _has_order(name, values))


def _is_ordered(series: pl.Series) -> bool:
    return series.dtype.is_numeric() or series.dtype.is_temporal()


def _has_order(name: str, series: pl.Series) -> bool:
    return _is_ordered(series) and not (series.dtype.is_integer() and is_named_code(name))


def _is_measure(name: str, series: pl.Series) -> bool:
    return _has_order(name, series) and series.n_unique() > MOST_UNBINNED


def _binned(
    name: str, series: pl.Series, counts: Array | None, quantiles: Sequence[float]
) -> Levels:
    import polars as pl

    is_date = series.dtype.is_temporal()
    series = series.cast(pl.Date).to_physical() if is_date else series
    values = series.to_numpy() if series.dtype.is_float() else series.cast(pl.Float64).to_numpy()
    rising = np.sort(values)
    rising = rising[: rising.searchsorted(np.nan)]
    places = (np.array(quantiles) * (len(rising) - 1)).astype(np.intp)
    if counts is not None:
        reach = counts[values.argsort()[: len(rising)]].cumsum()
        places = reach.searchsorted(np.array(quantiles) * (reach[-1] - 1), "right")
    marks = np.unique(rising[places])
    marks = marks[np.isfinite(marks) & (marks < rising[-1])].astype(np.float64)
    edges = marks.tolist() if series.dtype.is_integer() else _rounded(marks)

    codes = np.zeros(len(values), np.uint8)
    for edge in edges:
        codes += values > edge
    if len(rising) < len(values):
        codes[np.isnan(values)] = len(edges) + 1
    names = [str(np.datetime64(int(e), "D")) if is_date else f"{e:.15g}" for e in edges]
    return Levels(name, codes, [*names, ""], is_ordered=True, is_binned=True)


def _rounded(marks: Array) -> list[float]:
    """Edges with few digits, each moved by a small part of the narrowest bin beside it."""
    gaps = np.diff(marks)
    room = np.minimum(np.append(np.inf, gaps), np.append(gaps, np.inf)) / 20
    room = np.where(np.isfinite(room), room, np.abs(marks) / 100)
    return [
        next(short for n in range(2, 18) if abs((short := float(f"{mark:.{n}g}")) - mark) <= limit)
        for mark, limit in zip(marks.tolist(), room.tolist(), strict=True)
    ]
