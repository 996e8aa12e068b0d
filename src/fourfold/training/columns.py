"""Which columns become features, and of what kind."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.dates import day_order_of
from fourfold.models.features import Feature, is_plain
from fourfold.scan.spelling import text_of
from fourfold.tables import Table
from fourfold.tables.names import unpatterned
from fourfold.tables.natural import with_natural_type
from fourfold.tables.spelling import NumberReader, number_pattern
from fourfold.training.identifiers import AN_ID, NAMES_A_ROW, is_named_id, is_whole, why_no_feature
from fourfold.wording import listed, quoted

_MOST_STRAY_WORDS = 3
# Fewer IDs than this name shops or products, which new rows will have again.
_MANY_IDS = 50


@dataclass(frozen=True)
class Selection:
    features: list[Feature]
    #: Each column that a guard left out, and why.
    left_out: dict[str, str]
    findings: list[Finding]
    #: An ID that many rows share, such as a customer's on each of their orders.
    repeated_id: str | None

    @property
    def identities(self) -> list[str]:
        return [name for name, reason in self.left_out.items() if reason in NAMES_A_ROW]


def names_in(given: str | Sequence[str] | None, known: Collection[str]) -> list[str]:
    """From one name, a list, or 'a,b'. A known name is never split."""
    parts = [] if given is None else [given] if isinstance(given, str) else map(str, given)
    split = ([part] if part in known else map(str.strip, part.split(",")) for part in parts)
    return list(dict.fromkeys(name for names in split for name in names if name))


def select(table: Table, candidates: Sequence[str], *, is_guarded: bool) -> Selection:
    frame, features, left_out, findings = table.verbatim(), [], {}, []
    cases = _cases(frame)
    for name in candidates:
        column = unpatterned(frame.get_column(name))
        if not is_plain(column):
            left_out[name] = "no plain values"
            continue
        if column.dtype in (pl.Categorical, pl.Enum):
            typed, strays = column.cast(pl.String), list[str]()
        else:
            typed, strays = _typed(column, table.reader)
        if is_guarded and (reason := why_no_feature(typed, cases)):
            left_out[name] = reason
            continue
        features.append(_feature(name, column, typed, (*table.reader.missing, *strays)))
        if strays:
            words = listed([quoted(word) for word in strays])
            message = f"{quoted(name)} is read as numbers, with {words} as missing."
            findings.append(Finding("text-among-numbers", "note", message))

    reasons = listed([f"{quoted(name)} ({reason})" for name, reason in left_out.items()], 12)
    if not features:
        raise InputError(
            f"No column is left to learn from{f': {reasons} cannot be used' if reasons else ''}. "
            "Add columns that describe each row, or insist on some with --features."
        )
    if left_out:
        message = f"Not used as features: {reasons}."
        findings.insert(0, Finding("columns-left-out", "note", message))
    return Selection(features, left_out, findings, _repeated_id(frame, left_out, cases))


def with_levels(features: Sequence[Feature], frame: pl.DataFrame) -> list[Feature]:
    """Each category with the values that these rows hold."""

    def levels(feature: Feature) -> list[str]:
        cells = unpatterned(frame.get_column(feature.name)).cast(pl.String).unique().drop_nulls()
        missing = {word.strip().lower() for word in feature.missing}
        return sorted(
            {text for text in map(text_of, cells) if text and text.lower() not in missing}
        )

    return [replace(f, levels=levels(f)) if f.kind == "category" else f for f in features]


def _cases(frame: pl.DataFrame) -> int:
    """A narrow table repeats rows by nature, so there every row counts."""
    plain = pl.DataFrame([column for column in frame if is_plain(column)])
    if plain.width <= 3:
        return frame.height
    return max(plain.hash_rows().n_unique(), frame.height // 5)


def _typed(column: pl.Series, reader: NumberReader) -> tuple[pl.Series, list[str]]:
    """With the few words, such as '?', that alone keep a column of numbers from being one."""
    typed = with_natural_type(column, reader)
    if typed.dtype != pl.String:
        return typed, []
    cells = typed.str.strip_chars().unique().drop_nulls()
    is_number = cells.str.contains("|".join(map(number_pattern, ".,")))
    strays = cells.filter(~is_number & ~reader.is_missing(cells)).sort()
    # '3+' and '<5' say something, so a column with them stays a category.
    is_gap = 0 < len(strays) <= _MOST_STRAY_WORDS and not strays.str.contains(r"\d").any()
    if is_gap and is_number.sum() > 10:
        numbers = with_natural_type(column, reader.with_missing(strays))
        if numbers.dtype.is_numeric():
            return numbers, strays.to_list()
    return typed, []


def _feature(name: str, column: pl.Series, typed: pl.Series, missing: Sequence[str]) -> Feature:
    if typed.dtype == pl.Boolean:
        return Feature(name, "boolean", missing=missing)
    if typed.dtype in (pl.Date, pl.Datetime):
        order = day_order_of(column) if column.dtype == pl.String else None
        return Feature(name, "date", missing=missing, day_order=order)
    # Shop 7 is not more than shop 3.
    is_category = typed.dtype == pl.String or (is_named_id(name) and is_whole(typed))
    return Feature(name, "category" if is_category else "number", missing=missing)


def _repeated_id(frame: pl.DataFrame, left_out: dict[str, str], cases: int) -> str | None:
    for name in (name for name, reason in left_out.items() if reason == AN_ID):
        ids = unpatterned(frame.get_column(name))
        if _MANY_IDS <= ids.drop_nulls().n_unique() < 0.9 * (cases - ids.null_count()):
            return name
    return None
