"""Text that spells numbers: decimal commas, thousands, percentages and words for 'missing'."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from fourfold.errors import InputError
from fourfold.tables.names import unpatterned
from fourfold.wording import quoted

if TYPE_CHECKING:
    import polars as pl

MISSING_WORDS = ("", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "[null]", "\\n")
#: How Python, NumPy and pandas spell their objects for "no value".
NO_VALUE = ("None", "nan", "NaN", "NaT", "<NA>")
_SPACING = " \u00a0\u202f\u2009'\u2019"


def number_pattern(mark: str) -> str:
    """A number whose decimal mark is `mark`. The other mark may only separate thousands."""
    between = f"[{_SPACING}{'.' if mark == ',' else ','}]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return rf"^[-+−]?{digits}(?:[eE][-+]?[0-9]+|\s*%)?$"


def marks_that_read(cell: str) -> str:
    """The decimal marks under which this text is a number: '', '.', ',' or both."""
    return "".join(mark for mark in ".," if re.match(number_pattern(mark), cell.strip()))


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of a file, if its cells show just one."""
    shown = {marks_that_read(cell) for cell in cells} & {".", ","}
    return shown.pop() if len(shown) == 1 else None


def numeric_codes(missing: Sequence[str]) -> list[float]:
    """Those words for 'missing' that are themselves numbers, such as -999."""
    codes = []
    for word in missing:
        with suppress(ValueError):
            codes.append(float(word))
    return codes


class NumberReader:
    """Turns columns into numbers. It remembers each one's decimal mark, so that batches agree."""

    def __init__(
        self, missing: Sequence[str] = (), decimal: str | None = None, usual: str | None = None
    ) -> None:
        self.missing = missing
        self.decimal = decimal
        self.usual = usual  # The mark of the file's other columns, for one that fits both.
        self._marks: dict[str, str] = {}

    @property
    def is_plain(self) -> bool:
        """Whether an ordinary float parser is right wherever it succeeds."""
        return not self.missing and "," not in (self.decimal, self.usual)

    def with_missing(self, words: Iterable[str]) -> NumberReader:
        """A fresh reader that takes these words for missing too."""
        return NumberReader((*self.missing, *words), self.decimal, self.usual)

    def is_missing(self, text: pl.Series) -> pl.Series:
        """For stripped text."""
        return _is_among(text, [*MISSING_WORDS, *self.missing])

    def without_declared(self, text: pl.Series) -> pl.Series:
        """Null where text is empty or named by --missing. Here 'NA' and 'None' are values."""
        return text.set(_is_among(text, ["", *self.missing]), None)

    def read(self, column: pl.Series, first_row: int = 1) -> pl.Series:
        """`first_row` is the place of the column's first cell, for messages."""
        return self._read(unpatterned(column), first_row).alias(column.name)

    def _read(self, column: pl.Series, first_row: int) -> pl.Series:
        import polars as pl

        kind = column.dtype
        if kind == pl.Boolean:
            return column.cast(pl.Int8)
        if kind == pl.Float16:
            column = column.cast(pl.Float32)
        elif kind.is_decimal() or kind in (pl.Null, pl.Int128, pl.UInt128):
            column = column.cast(pl.Float64)
        elif kind in (pl.String, pl.Categorical, pl.Enum):
            column = self._parse(column.cast(pl.String), first_row)
        elif kind == pl.Object:
            cells = [None if cell is None else str(cell) for cell in column]
            column = self._parse(pl.Series(column.name, cells, pl.String), first_row)
        elif not kind.is_numeric():
            raise InputError(
                f"Column {quoted(column.name)} holds values of type {kind.base_type()}, "
                "where one number per row is needed. Choose another column."
            )
        if codes := numeric_codes(self.missing):
            return column.set(column.cast(pl.Float64).is_in(codes).fill_null(False), None)
        return column

    def _parse(self, text: pl.Series, first_row: int) -> pl.Series:
        import polars as pl

        if "," not in (self.decimal, self.usual, self._marks.get(text.name)):
            plain = text.cast(pl.Float64, strict=False)
            rest = text.filter(plain.is_null()).str.strip_chars()
            if self.is_missing(rest).all():
                return plain
        text = text.str.strip_chars()
        text = text.set(self.is_missing(text), None)
        readings = {mark: _read_with(text, mark) for mark in ".,"}
        mark = self._choose_mark(text, readings, first_row)
        unread = readings[mark].is_null() & text.is_not_null()
        if unread.any():
            raise self._refusal(text, unread, mark, first_row)
        return readings[mark]

    def _choose_mark(self, text: pl.Series, readings: dict[str, pl.Series], first_row: int) -> str:
        if settled := self.decimal or self._marks.get(text.name):
            return settled
        point, comma = readings["."], readings[","]
        if point.null_count() != comma.null_count():
            self._marks[text.name] = "." if point.null_count() < comma.null_count() else ","
            return self._marks[text.name]
        doubtful = ((point != comma) & text.str.contains(",", literal=True)).fill_null(False)
        if self.usual is None and doubtful.any():
            raise InputError(
                f"{_first_cell(text, doubtful, first_row)}, where the comma may mark decimals or "
                "thousands. Pass --decimal ',' for decimals, or --decimal '.' for thousands."
            )
        return self.usual or "."

    def _refusal(self, text: pl.Series, unread: pl.Series, mark: str, first_row: int) -> InputError:
        found, value = _first_cell(text, unread, first_row), text.filter(unread)[0]
        if marks_that_read(value):
            cause = "--decimal says that the" if self.decimal else "in its other rows the"
            return InputError(
                f"{found}, but {cause} decimal mark is '{mark}'. Write all its numbers one way."
            )
        others = f" ({unread.sum():,} such cells in all)" if unread.sum() > 1 else ""
        return InputError(
            f"{found}, which is not a number{others}. "
            f"Correct it, or pass --missing {_on_one_line(value)} if it means no value."
        )


def _is_among(text: pl.Series, words: Iterable[str]) -> pl.Series:
    """In any letter case. True for null too."""
    lower = [word.strip().lower() for word in words]
    return unpatterned(text).str.to_lowercase().is_in(lower).fill_null(True)


def _read_with(text: pl.Series, mark: str) -> pl.Series:
    """Null where the text is no number under this decimal mark."""
    import polars as pl

    cell = pl.first()
    # '78e-2' parses to exactly 0.78, which dividing by 100 does not promise.
    spelt = [*_SPACING, "." if mark == "," else ",", mark, "−", "%"]
    plain = [*[""] * (len(_SPACING) + 1), ".", "-", "e-2"]
    fits = cell.str.contains(number_pattern(mark) + r"|^[-+]?(?i:inf|infinity)$")
    number = cell.str.replace_many(spelt, plain).cast(pl.Float64, strict=False)
    return text.to_frame().select(pl.when(fits).then(number)).to_series()


def _first_cell(text: pl.Series, chosen: pl.Series, first_row: int) -> str:
    index = chosen.arg_true()[0]
    return (
        f"Column {quoted(text.name)} holds {_on_one_line(text[index])} "
        f"in data row {first_row + index:,}"
    )


def _on_one_line(cell: str) -> str:
    return quoted(" ".join(cell.split()))
