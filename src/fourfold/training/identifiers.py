"""Columns that name a row instead of describing it. A model would learn them by heart."""

import re

import polars as pl

from fourfold.tables.names import words_of
from fourfold.wording import quoted

AN_ID, LIKE_AN_ID, FREE_TEXT = NAMES_A_ROW = "an ID", "like an ID", "free text"

_ID = re.compile(r"(^| )(id|uuid|guid)$|^id |^(index|row|row ?names|column 1|unnamed 0)$")
_MAYBE_ID = re.compile(r"(^| )(no|nr|num|number|key|code)$")
_AMOUNT_OR_DATE = r"^\s*-?\p{Sc}?\s*-?[\d.,]+\s*\p{Sc}?$|^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}($| )"
#: With no more different values than this, only a name can give an ID away.
_FEW = 20


def is_named_id(name: str) -> bool:
    return bool(_ID.search(" ".join(words_of(name))))


def why_no_feature(column: pl.Series, cases: int) -> str | None:
    """For a typed column. `cases` is the number of rows, not counting copies of whole rows."""
    present = column.drop_nulls()
    if column.dtype.is_float():
        present = present.drop_nans()
    values = present.n_unique()
    if values < 2:
        # One value and some gaps is a tick box.
        is_constant = len(present) in (0, len(column))
        return ("always the same" if len(present) else "empty") if is_constant else None

    is_text = column.dtype == pl.String
    if not (is_text or is_whole(present)):
        return None
    if is_named_id(column.name) and (values >= cases or values > _FEW):
        return AN_ID
    if values <= _FEW:
        return AN_ID if is_text and values == len(column) else None
    if is_text:
        if values > cases / 2 and (odd := _unreadable(present)):
            return f"no plain numbers or dates, but like {quoted(odd)}"
        words = present.head(2000).str.count_matches(r"\S+").to_numpy().mean()
        if words >= 3 and values > min(cases, len(present)) / 2:
            return FREE_TEXT
        return LIKE_AN_ID if values > cases / 2 else None
    if values > 0.9 * cases and _MAYBE_ID.search(" ".join(words_of(column.name))):
        return AN_ID
    return LIKE_AN_ID if values >= cases and _is_serial(present, values) else None


def _unreadable(text: pl.Series) -> str | None:
    """The form of what keeps a column of amounts or dates from being read, such as '$9.99'.

    Not the cell itself, because the reason goes into the report.
    """
    is_alike = text.str.contains(_AMOUNT_OR_DATE) & ~text.str.contains(r"^0\d+$")
    odd = text.filter(text.cast(pl.Float64, strict=False).is_null())
    if is_alike.to_numpy().mean() < 0.95 or odd.is_empty():
        return None
    return re.sub(r"[^\W\d]", "x", re.sub(r"\d", "9", odd[0]))


def is_whole(column: pl.Series) -> bool:
    if column.dtype.is_float():
        return bool((column.drop_nans() % 1 == 0).all())
    return column.dtype.is_integer()


def _is_serial(numbers: pl.Series, values: int) -> bool:
    """A counter, or long numbers of one length, as accounts and telephones have."""
    every = numbers.cast(pl.Float64).to_numpy()
    low, high = every.min(), every.max()
    is_long = low >= 1e7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return bool(high - low < 1.5 * values or numbers.is_sorted() or is_long)
