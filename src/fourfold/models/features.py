"""The columns that a trained model reads, as plain data, and how they become its matrix."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models import dates
from fourfold.scan.spelling import IS_YES, number_in, text_of
from fourfold.tables.names import unpatterned
from fourfold.tables.spelling import NumberReader
from fourfold.tally.arrays import Array
from fourfold.wording import counted, listed, quoted

Kind = Literal["number", "boolean", "category", "date"]

#: A category's code is its place among the levels, or one of these.
EMPTY, UNSEEN = -1, -2
_ENOUGH_FOR_A_VALUE = 30
_LARGEST = 1e38  # trees work in float32
_TRUTH_VALUES = IS_YES | {"0.0": 0, "1.0": 1}


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    #: A category's values in the training rows.
    levels: Sequence[str] = ()
    #: Words that mean missing here, besides the usual ones.
    missing: Sequence[str] = ()
    #: How the training file wrote its dates, such as '%d/%m/%Y'.
    day_order: str | None = None

    @property
    def width(self) -> int:
        return dates.PARTS if self.kind == "date" else 1


def places(features: Sequence[Feature]) -> list[slice]:
    """Each feature's columns in the matrix."""
    ends = np.cumsum([feature.width for feature in features]).tolist()
    return [slice(end - feature.width, end) for feature, end in zip(features, ends, strict=True)]


def is_plain(column: pl.Series) -> bool:
    """False for lists, bytes and objects."""
    kind = column.dtype
    is_text = kind in (pl.String, pl.Categorical, pl.Enum)
    return is_text or kind.is_numeric() or kind.is_temporal() or kind in (pl.Boolean, pl.Null)


class Encoder:
    """Turns batch after batch into numbers. A row's numbers never depend on the other rows."""

    def __init__(self, features: Sequence[Feature], reader: NumberReader) -> None:
        self._features = features
        self._readers = {f.name: reader.with_missing(f.missing) for f in features}
        self._codes = {f.name: _codes_of(f.levels) for f in features}
        self._unseen: dict[str, Counter[str]] = {}
        self._unseen_rows: Counter[str] = Counter()
        self._empty = dict.fromkeys(f.name for f in features)
        self._first_row = 1

    def matrix(self, frame: pl.DataFrame) -> Array:
        """`frame` has a column under each feature's name."""
        matrix = np.empty((frame.height, places(self._features)[-1].stop), order="F")
        parts = (part for f in self._features for part in self._parts(f, frame.get_column(f.name)))
        for place, part in enumerate(parts):
            values = part.cast(pl.Float64).to_numpy()
            np.clip(values, -_LARGEST, _LARGEST, out=matrix[:, place])
            matrix[np.isinf(values), place] = np.nan
        self._first_row += frame.height
        for feature, own in zip(self._features, places(self._features), strict=True):
            values = matrix[:, own.start]
            if not (values == EMPTY if feature.kind == "category" else np.isnan(values)).all():
                self._empty.pop(feature.name, None)
        return matrix

    def _parts(self, feature: Feature, column: pl.Series) -> list[pl.Series]:
        reader, column = self._readers[feature.name], unpatterned(column)
        if not is_plain(column):
            raise InputError(
                f"Column {quoted(feature.name)} holds values of type {column.dtype.base_type()}, "
                f"where the model expects a {feature.kind}. Convert it."
            )
        if feature.kind == "category":
            return [self._category_codes(feature.name, column, reader)]
        if feature.kind == "number":
            return [reader.read(_without_units(column), self._first_row)]
        if feature.kind == "date":
            moments = dates.as_moments(column, feature.day_order)
            self._refuse_unread(feature.name, column, moments, "a date such as 2024-12-31")
            return dates.date_parts(moments)
        words = column.cast(pl.String).str.strip_chars().str.to_lowercase()
        flags = words.replace_strict(_TRUTH_VALUES, default=None, return_dtype=pl.Int8)
        self._refuse_unread(feature.name, column, flags, "true or false")
        return [flags]

    def _category_codes(self, name: str, column: pl.Series, reader: NumberReader) -> pl.Series:
        known, cells = self._codes[name], reader.without_declared(column.cast(pl.String))
        codes: dict[str, int] = {}
        for cell, rows in cells.drop_nulls().value_counts(name=f"{name} rows").iter_rows():
            text = text_of(cell)
            if text is None:
                codes[cell] = EMPTY
                continue
            codes[cell] = known.get(text, known.get(_as_number(text), UNSEEN))
            if codes[cell] == UNSEEN:
                examples = self._unseen.setdefault(name, Counter())
                self._unseen_rows[name] += rows
                if text in examples or len(examples) < 1000:
                    examples[text] += rows
        return cells.replace_strict(codes, default=EMPTY, return_dtype=pl.Int32).fill_null(EMPTY)

    def _refuse_unread(self, name: str, column: pl.Series, read: pl.Series, expected: str) -> None:
        if read.count() == column.count():
            return
        text = column.cast(pl.String).str.strip_chars()
        unread = (read.is_null() & ~self._readers[name].is_missing(text)).arg_true()
        if len(unread):
            raise InputError(
                f"Column {quoted(name)} holds {quoted(text[unread[0]])} in data row "
                f"{self._first_row + unread[0]:,}, where the model expects {expected}. "
                "Correct it, or name it with --missing if it means no value."
            )

    @property
    def findings(self) -> list[Finding]:
        findings = self._unseen_findings()
        if self._empty and self._first_row > _ENOUGH_FOR_A_VALUE:
            names = listed([quoted(name) for name in self._empty], 5)
            message = f"No row has a value in {names}, which the model uses. Check the export."
            findings.append(Finding("empty-columns", "warning", message))
        return findings

    def _unseen_findings(self) -> list[Finding]:
        if not self._unseen:
            return []
        parts, rows = [], self._first_row - 1
        for name, own in self._unseen_rows.most_common():
            values = sorted(self._unseen[name].items(), key=lambda pair: (-pair[1], pair[0]))
            examples = listed([quoted(value) for value, _ in values], 3)
            parts.append(f"{counted(own, 'row')} in {quoted(name)} ({examples})")
        is_widespread = max(self._unseen_rows.values()) > rows / 2
        message = f"Values that training never saw were scored as unknown: {listed(parts, 5)}."
        return [Finding("unseen-categories", "warning" if is_widespread else "note", message)]


def _codes_of(levels: Sequence[str]) -> dict[Hashable, int]:
    """By text, and by number too: another file may spell the level 3 as 3.0."""
    codes: dict[Hashable, int] = {_as_number(level): code for code, level in enumerate(levels)}
    return codes | {level: code for code, level in enumerate(levels)}


def _as_number(text: str) -> Hashable:
    number = number_in(text)
    return text if number is None else number


def _without_units(column: pl.Series) -> pl.Series:
    """Durations and times of day as seconds."""
    if column.dtype == pl.Time:
        column = column.cast(pl.Duration("ns"))
    return column.dt.total_microseconds() / 1e6 if column.dtype == pl.Duration else column
