"""Whether rows are held in memory, or counted and let go."""

import os
import re
from collections.abc import Sized
from dataclasses import dataclass
from typing import Any

from fourfold.choices import Engine, check_choice
from fourfold.errors import InputError
from fourfold.scan import class_columns
from fourfold.scan.request import Request
from fourfold.wording import quoted

#: Above this many rows, files and lazy frames are read in batches.
MANY_ROWS = 50_000_000
#: Python, its libraries, a batch and the smallest useful grid.
LEAST_MEMORY = 400_000_000

_UNITS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
_BYTES_PER_SCORE, _BYTES_PER_LABEL = 64, 16
# Nothing smaller holds many rows that take room, so it is not worth counting them.
_SMALL_FILES = 1 << 20


class NeedsRows(InputError):
    """Something was asked for that no tally can give."""

    def __init__(self, what: str) -> None:
        self.what = what
        super().__init__(
            f"{what} needs all rows in memory, and these are only counted. Leave it out, evaluate "
            "a sample, or if the rows fit, pass --engine memory."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


@dataclass(frozen=True)
class Needs:
    """What will be asked of the tallies, which a pass over the rows has to know beforehand."""

    cutoff: float | None
    bins: int
    top_k: int
    max_memory: int | None = None


@dataclass(frozen=True)
class Sizing:
    engine: str | None = None
    master: str | None = None
    max_memory: Any = None

    def __post_init__(self) -> None:
        check_choice("--engine", self.engine, Engine)
        if self.master is not None and self.engine != "spark":
            raise InputError("--master names a Spark cluster. Give --engine spark too.")
        if self.max_memory is not None and self.engine in ("memory", "spark"):
            raise InputError(f"--max-memory cannot hold --engine {self.engine} to a limit.")
        if self.limit is not None and self.limit < LEAST_MEMORY:
            raise InputError(
                f"--max-memory is {self.max_memory}, and the least that will do is "
                f"{LEAST_MEMORY // 10**6}MB."
            )

    @property
    def limit(self) -> int | None:
        """In bytes."""
        if self.max_memory is None:
            return None
        size = re.fullmatch(r"(\d+\.?\d*)\s*([kmgt]?)(i?)b?", str(self.max_memory).strip().lower())
        if size is None:
            raise InputError(f"--max-memory is a size such as 2GB, not {quoted(self.max_memory)}.")
        base: float = 1024 if size[3] else 1000
        return round(float(size[1]) * base ** _UNITS[size[2]])

    @property
    def names_engine(self) -> bool:
        return self.engine in ("duckdb", "spark")

    def wants_counting(self, request: Request, data: Any) -> bool:
        table = request.table
        if table is None:
            if self.engine not in (None, "memory"):
                raise InputError(
                    f"engine={self.engine!r} reads a table. For arrays, use an Accumulator."
                )
            return False
        if self.engine is not None or engine_of(data):
            return self.engine != "memory"
        if self.limit is not None:
            return not self.may_hold(request, data)
        if table.paths:
            return _bytes_in(request) > _SMALL_FILES and _rows_in(request, data) > MANY_ROWS
        return _is_lazy(data) and _rows_in(request, data) > MANY_ROWS

    def may_hold(self, request: Request, data: Any) -> bool:
        """Whether no engine is chosen, and the rows fit in --max-memory or else in this machine."""
        if self.engine is not None or engine_of(data):
            return False
        scores = sum(_width(model.score, request) for model in request.models)
        others = [request.truth, request.weight, request.count, *request.by]
        others += [model.predicted for model in request.models]
        row = _BYTES_PER_SCORE * scores + _BYTES_PER_LABEL * sum(c is not None for c in others)
        room = self.limit
        if room is None and hasattr(os, "sysconf"):
            room = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return room is None or _rows_in(request, data) * row + LEAST_MEMORY / 2 < room


def engine_of(data: object) -> str | None:
    """'spark' or 'duckdb' for one of their frames, without importing either."""
    for kind in type(data).__mro__:
        library = kind.__module__.lstrip("_").partition(".")[0]
        if library == "narwhals" and hasattr(data, "to_native"):
            return engine_of(data.to_native())
        if (library, kind.__name__) in (("pyspark", "DataFrame"), ("duckdb", "DuckDBPyRelation")):
            return library.removeprefix("py")
    return None


def _is_lazy(data: Any) -> bool:
    return hasattr(type(data), "collect_batches")


def _bytes_in(request: Request) -> int:
    paths = request.table.paths if request.table else ()
    return sum(path.stat().st_size for path in paths if path.is_file())


def _rows_in(request: Request, data: Any) -> int:
    assert request.table is not None
    if (rows := request.table.estimated_rows()) is not None:
        return rows
    if not _is_lazy(data):
        return _bytes_in(request) // 30  # a short line of JSON
    import polars as pl

    from fourfold.tables.failures import reading

    with reading(request.table.name):
        return int(data.select(pl.len()).collect(engine="streaming").item())


def _width(score: Any, request: Request) -> int:
    """The number of score columns, at most."""
    assert request.table is not None
    if not isinstance(score, str):
        return min(len(request.table.columns), len(score)) if isinstance(score, Sized) else 0
    if class_columns.is_pattern(score, request.table):
        return len(class_columns.fits(score, request.table))
    _, first = next(request.table.batches(numbers=[score], rows=1))
    cell: Any = next(iter(first[score]), None)
    return len(cell) if hasattr(cell, "__len__") else 1
