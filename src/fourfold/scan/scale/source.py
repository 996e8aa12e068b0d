"""Whatever holds the rows and can count them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from fourfold.scan.scale.contests import Contest
from fourfold.scan.scale.formulas import Facts, joined_by
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.roles import Part, Roles, Shape
from fourfold.scan.scale.rows import Values
from fourfold.scan.sizing import NeedsRows
from fourfold.tables import Table
from fourfold.tally.arrays import Array

GLANCE_ROWS = 200_000
MOST_KINDS = 1_000_000

#: Which of the judged rows to take, and the columns to give them.
Choice = Callable[[Facts], tuple[Values, dict[str, Values]]]


class Counted(NamedTuple):
    """Each table has `lines`, the number of the table's rows in each of its own."""

    kinds: pl.DataFrame | None
    #: One for each contest; None if scores that were to stay apart were too many.
    cells: list[pl.DataFrame] | None


class Fetched(NamedTuple):
    #: The columns that were asked for.
    answers: pl.DataFrame
    #: A table that has the rows in full, and their places in it; None where it is just those.
    table: Table
    places: Array | None


class Source(ABC):
    """Labels come and go as text, with None for missing."""

    #: Completes "Counted …".
    manner: str

    @abstractmethod
    def shape(self, column: str) -> Shape: ...

    @abstractmethod
    def labels_in(self, column: str) -> list[str]: ...

    @abstractmethod
    def glance(self, reading: Reading) -> tuple[pl.DataFrame, dict[Part, int]]:
        """The kinds among the first rows, and how many distinct values each score has there."""

    @abstractmethod
    def count(self, reading: Reading, contests: Sequence[Contest], *, kinds: bool) -> Counted: ...

    @abstractmethod
    def pick(self, reading: Reading, choice: Choice) -> pl.DataFrame:
        """The chosen rows' labels and columns."""

    @abstractmethod
    def fetch(self, reading: Reading, choice: Choice, most: int) -> Fetched:
        """Those of the chosen rows that have the highest `rank` column."""


def keys_of(kinds: pl.DataFrame) -> list[str]:
    return kinds.columns[: kinds.columns.index("lines")]


def merged(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Tables whose keys come before `lines`, as one with each key once."""
    keys, whole = keys_of(tables[0]), pl.concat(tables, how="vertical_relaxed")
    ways = {"min": pl.min, "max": pl.max, "sum": pl.sum}
    sums = [ways[joined_by(name)](name) for name in whole.columns[len(keys) :]]
    return whole.group_by(keys).agg(sums)


def check_kinds(count: int, roles: Roles) -> None:
    if count > MOST_KINDS:
        raise NeedsRows(
            f"Telling apart over {MOST_KINDS:,} combinations of labels"
            f"{', groups' if roles.by else ''} and decisions"
        )
