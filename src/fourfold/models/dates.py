"""Dates as numbers. Text is read as it was in training, because a few rows cannot settle 01/02."""

import polars as pl

from fourfold.tables.natural import DAY_ORDERS, TIMES, ZONED_TIMES

#: What a date becomes: days since 1970, month, weekday and hour.
PARTS = 4
_UNMISTAKABLE = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y")


def day_order_of(text: pl.Series) -> str | None:
    """The order of day, month and year that reads every date of a column that is known as dates."""
    cells = text.str.strip_chars().unique()
    return max(DAY_ORDERS, key=lambda order: _parsed(cells, [order]).count())


def as_moments(column: pl.Series, day_order: str | None) -> pl.Series:
    """Without a time zone, and null wherever a cell is no date."""
    if column.dtype in (pl.Date, pl.Datetime):
        return _in_utc(column)
    orders = dict.fromkeys([*([day_order] if day_order else []), *_UNMISTAKABLE])
    return _parsed(column.cast(pl.String).str.strip_chars(), list(orders))


def date_parts(moments: pl.Series) -> list[pl.Series]:
    clock = moments.dt
    return [clock.epoch("s") / 86_400, clock.month(), clock.weekday(), clock.hour()]


def _in_utc(column: pl.Series) -> pl.Series:
    if getattr(column.dtype, "time_zone", None):
        column = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return column.cast(pl.Datetime("us"))


def _parsed(text: pl.Series, orders: list[str]) -> pl.Series:
    moments = pl.Series(text.name, dtype=pl.Datetime("us")).extend_constant(None, len(text))
    for form in (day + time for day in orders for time in (*TIMES, *ZONED_TIMES)):
        if moments.count() == text.count():
            break
        read = _in_utc(text.str.strptime(pl.Datetime("us"), form, strict=False))
        # '%Y' would take the 31 of 31/12/24 for a year.
        moments = moments.zip_with(moments.is_not_null() | (read.dt.year() < 100), read)
    return moments
