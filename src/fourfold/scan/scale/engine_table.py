"""A table that stays in its engine. Columns go by position, so that no name needs quoting."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from fourfold.errors import InputError
from fourfold.scan.scale.roles import Part, Shape
from fourfold.scan.sizing import NeedsRows
from fourfold.tables import ReadOptions, Table
from fourfold.tables.spelling import MISSING_WORDS, NumberReader, numeric_codes
from fourfold.tables.table import BATCH_ROWS
from fourfold.wording import quoted

_FIRST_ROWS = 2000
_SIGNED = ("tinyint", "smallint", "int", "integer", "bigint", "hugeint")
_WHOLE = (*_SIGNED, *(f"u{kind}" for kind in _SIGNED))
_FRACTIONAL = ("float", "double")
_TEXT = ("string", "varchar")


class EngineTable(Table):
    #: The SQL that differs between engines: stop with a message; a list's length; an item from 1.
    FAIL: ClassVar[str]
    LENGTH: ClassVar[str]
    ITEM: ClassVar[str]

    def __init__(
        self, name: str, header: Sequence[str], options: ReadOptions, paths: Sequence[Path]
    ) -> None:
        if options.decimal == ",":
            raise InputError("DuckDB and Spark read no decimal commas. Use --engine batches.")
        super().__init__(name, header, NumberReader(options.missing), paths)
        self._shapes: dict[str, Shape] = {}
        #: The engine's own frame, with the columns c0, c1 and so on.
        self.native: Any = None

    @abstractmethod
    def type_of(self, place: int) -> tuple[str, bool]:
        """A column's type in lower case, or its items'; and whether it holds lists."""

    @abstractmethod
    def select(self, native: Any, columns: Sequence[str]) -> Any:
        """These SQL expressions."""

    @abstractmethod
    def head(self, native: Any, rows: int) -> Any: ...

    @abstractmethod
    def to_polars(self, native: Any) -> pl.DataFrame: ...

    @abstractmethod
    def literal(self, text: str) -> str: ...

    @abstractmethod
    def failures(self) -> AbstractContextManager[None]:
        """Turns the engine's errors into one line each, and lets Ctrl-C stop its work."""

    def width_of(self, place: int) -> int:
        length = self.select(self.native, [f"{self.LENGTH.format(f'c{place}')} AS width"])
        found = self.to_polars(self.head(length.filter("width IS NOT NULL"), 1))
        return int(found.item()) if len(found) else 1

    def shape(self, column: str) -> Shape:
        if column not in self._shapes:
            place = self.columns.index(column)
            kind, is_list = self.type_of(place)
            with self.failures():
                self._shapes[column] = Shape(
                    self.width_of(place) if is_list else None, kind == "float"
                )
        return self._shapes[column]

    def label_sql(self, column: str) -> str:
        place = self.columns.index(column)
        (kind, is_list), cell = self.type_of(place), f"c{place}"
        if is_list:
            raise InputError(f"{quoted(column)} must hold one label for each row.")
        if kind in _FRACTIONAL:
            return f"CASE WHEN NOT isnan({cell}) THEN CAST({cell} AS DOUBLE) END"
        return cell if kind in (*_WHOLE, "boolean") else f"CAST({cell} AS STRING)"

    def number_sql(self, part: Part) -> str:
        """A double, with NaN for missing. What cannot be one stops the query."""
        place = self.columns.index(part.column)
        kind, cell, checks = self.type_of(place)[0], f"c{place}", []
        if part.place is not None:
            if part.place == 0:
                is_odd = f"{self.LENGTH.format(cell)} <> {self.shape(part.column).width}"
                checks.append((is_odd, self._fail(part, "has rows that differ in length")))
            cell = self.ITEM.format(cell, part.place + 1)
        number = f"TRY_CAST({cell} AS DOUBLE)"
        if kind in _TEXT or kind.startswith("enum"):
            words = [*MISSING_WORDS, *(word.strip().lower() for word in self.reader.missing)]
            listed = ", ".join(map(self.literal, words))
            checks.append((f"{cell} IS NULL OR lower(trim({cell})) IN ({listed})", "NULL"))
            checks.append((f"{number} IS NULL", self._fail(part, "is not a number in: ", cell)))
        elif kind.endswith(("bigint", "hugeint")):
            problem = "holds whole numbers past 2^53, which cannot all be told apart"
            checks.append((f"{cell} > {2**53} OR {cell} < {-(2**53)}", self._fail(part, problem)))
        elif kind not in (*_WHOLE, *_FRACTIONAL, "boolean", "void") and "decimal" not in kind:
            raise InputError(
                f"Column {quoted(part.column)} holds values of type {kind}, "
                "where one number per row is needed. Choose another column."
            )
        for code in numeric_codes(self.reader.missing):
            checks.append((f"{number} = CAST('{code!r}' AS DOUBLE)", "NULL"))
        if checks:
            number = f"CASE {' '.join(f'WHEN {a} THEN {b}' for a, b in checks)} ELSE {number} END"
        return f"coalesce({number}, CAST('NaN' AS DOUBLE))"

    def _fail(self, part: Part, problem: str, value: str = "''") -> str:
        message = self.literal(f"Column {quoted(part.column)} {problem}")
        return self.FAIL.format(f"concat({message}, {value})")

    def under_own_names(self, frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({name: frame[f"c{place}"] for place, name in enumerate(self.columns)})

    def estimated_rows(self) -> None:
        return None

    def verbatim(self) -> pl.DataFrame:
        raise NeedsRows("Listing every row")

    def _select(self, labels: list[str], numbers: list[str]) -> Mapping[str, Any]:
        raise NeedsRows("Reading a whole column")

    def verbatim_batches(self, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        """Only the first few rows, which is enough to suggest columns."""
        with self.failures():
            first = self.to_polars(self.head(self.native, min(rows, _FIRST_ROWS)))
        yield self.under_own_names(first)
        raise NeedsRows("Listing every row")

    def _select_batches(
        self, labels: list[str], numbers: list[str], rows: int
    ) -> Iterator[Mapping[str, Any]]:
        return (batch.to_dict() for batch in self.verbatim_batches(rows))
