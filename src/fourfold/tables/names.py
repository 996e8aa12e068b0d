"""Column names: what they say, when two are alike, and how they are kept apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_CODE_WORDS = ("id", "code", "zip", "postcode", "group", "fold", "key", "no", "nr")


def words_of(name: str) -> list[str]:
    """'PassengerId' and 'passenger_id' both give passenger and id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name).lower())


def is_named_code(name: str) -> bool:
    """Whether whole numbers in such a column stand for things, and measure nothing."""
    words = words_of(name)
    return bool(words) and words[-1] in _CODE_WORDS


def folded(name: str) -> str:
    from unicodedata import normalize

    return " ".join(normalize("NFC", name).casefold().split())


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name that comes again gets a number: 'score', 'score_2'."""
    taken, seen = set(header), Counter[str]()
    names = []
    for name in header:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name}_{seen[name]}"
            taken.add(name)
        names.append(name)
    return names


def free_names(wanted: Sequence[str], taken: Sequence[str]) -> list[str]:
    """For new columns beside those that a table has."""
    return distinct_names([*taken, *wanted])[len(taken) :]


def unpatterned(column: pl.Series) -> pl.Series:
    """Series methods read a name such as '^p$' as a pattern, unless a space follows it."""
    is_pattern = column.name.startswith("^") and column.name.endswith("$")
    return column.alias(f"{column.name} ") if is_pattern else column
