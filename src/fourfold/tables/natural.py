"""The type that a column of text would have had, if the file could say."""

from contextlib import suppress

import polars as pl

from fourfold.errors import InputError
from fourfold.tables.names import unpatterned
from fourfold.tables.spelling import NumberReader, marks_that_read

# A leading zero marks a code, such as a postcode, and so do more digits than an integer holds.
_CODE = r"^[-+]?0[0-9]|^[0-9]{19,}$"
# No leading zero, and no more digits than a spreadsheet keeps.
_PLAIN_WHOLE = r"-?(0|[1-9][0-9]{0,13})"
_DATE = r"^([0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4})($|[ T])"
DAY_ORDERS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
TIMES = ("", " %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", "T%H:%M", " %I:%M:%S %p", " %I:%M %p")
ZONED_TIMES = ("T%H:%M:%S%.f%#z", " %H:%M:%S%.f%#z")


def with_natural_type(column: pl.Series, reader: NumberReader) -> pl.Series:
    if column.dtype.is_decimal() or (column.dtype.is_numeric() and reader.missing):
        return reader.read(column)
    if column.dtype != pl.String:
        return column
    text = unpatterned(column).str.strip_chars()
    present = text.set(reader.is_missing(text), None)
    if present.count():
        for attempt in (_as_numbers, _as_booleans, _as_dates):
            if (typed := attempt(present, reader)) is not None:
                return typed.alias(column.name)
    return reader.without_declared(text).alias(column.name)


def with_plain_numbers(text: pl.Series, reader: NumberReader) -> pl.Series:
    """As numbers only if a spreadsheet would then show every cell much as it was written."""
    mark, cells = reader.decimal or reader.usual or ".", unpatterned(text)
    if not cells.str.contains(f"^{_PLAIN_WHOLE}([{mark}][0-9]+)?$").all():
        return text
    return cells.str.replace(",", ".", literal=True).cast(pl.Float64).alias(text.name)


def _first(text: pl.Series) -> str:
    return str(text.drop_nulls()[0])


def _as_numbers(text: pl.Series, reader: NumberReader) -> pl.Series | None:
    if not (marks_that_read(_first(text)) or "inf" in _first(text).lower()):
        return None
    if text.str.contains(_CODE).any():
        return None
    integers = text.cast(pl.Int64, strict=False)
    if integers.null_count() == text.null_count():
        return integers
    with suppress(InputError):
        return reader.read(text)
    return None


def _as_booleans(text: pl.Series, _: NumberReader) -> pl.Series | None:
    if _first(text).lower() not in ("true", "false"):
        return None
    words = text.str.to_lowercase()
    return words == "true" if words.is_in(["true", "false"]).all() else None


def _as_dates(text: pl.Series, _: NumberReader) -> pl.Series | None:
    """Only if just one order of day and month fits: 01/02/2024 alone stays text."""
    if not text.str.contains(_DATE).all():
        return None
    first = text.drop_nulls().head(1)
    readings = []
    for day in DAY_ORDERS:
        for time in (*TIMES, *ZONED_TIMES):
            kind: type[pl.Date | pl.Datetime] = pl.Datetime if time else pl.Date
            if first.str.strptime(kind, day + time, strict=False).count():
                dates = text.str.strptime(kind, day + time, strict=False)
                readings += [dates] if dates.count() == text.count() else []
                break
    return readings[0] if readings and all(map(readings[0].equals, readings)) else None
