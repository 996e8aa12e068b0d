"""Give a foreign pipeline each category as it was fitted: 2115 for '02115', a gap for 'NA'."""

from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import polars as pl

from fourfold.finding import Finding
from fourfold.tables.spelling import NumberReader
from fourfold.wording import counted, listed, quoted


def categories_of(estimator: Any, names: Sequence[str]) -> dict[str, list[Any]]:
    """The values that its encoders know, by column, as far as its steps tell."""
    if hasattr(estimator, "best_estimator_"):
        return categories_of(estimator.best_estimator_, names)
    if len(getattr(estimator, "categories_", ())) == len(names) > 0:
        return {n: list(known) for n, known in zip(names, estimator.categories_, strict=True)}
    found: dict[str, list[Any]] = {}
    for _, part, columns in getattr(estimator, "transformers_", ()):
        if hasattr(columns, "__len__") and not isinstance(columns, str):
            if all(isinstance(column, str) for column in columns):
                found |= categories_of(part, list(columns))
            elif len(columns) and pl.Series(list(columns)).dtype.is_integer():
                found |= categories_of(part, [names[place] for place in columns])
    for _, step in getattr(estimator, "steps", ()):
        # Past a step that rearranges the columns, the names no longer hold.
        if (found := categories_of(step, names)) or hasattr(step, "transformers_"):
            break
    return found


class KnownValues:
    def __init__(self, categories: Mapping[str, list[Any]], reader: NumberReader) -> None:
        self._reader = reader
        self._known = {
            name: [v for v in known if v is not None and v == v]
            for name, known in categories.items()
        }
        self._unseen = Counter[str]()

    def __contains__(self, name: str) -> bool:
        """Whether the column's known values are all text, or all numbers."""
        values = self._known.get(name, ())
        are_numbers = all(isinstance(v, Real) and not isinstance(v, bool) for v in values)
        return bool(values) and (are_numbers or all(isinstance(value, str) for value in values))

    def as_fitted(self, name: str, text: pl.Series) -> pl.Series:
        known = self._known[name]
        if isinstance(known[0], str):
            is_gap = self._reader.is_missing(text) & ~text.is_in(known).fill_null(False)
            column = text.set(is_gap, None)
        else:
            column, known = self._reader.read(text), list(map(float, known))
        self._unseen[name] += int((~column.is_in(known)).sum())
        return column

    @property
    def findings(self) -> list[Finding]:
        parts = [
            f"{counted(rows, 'row')} in {quoted(name)}" for name, rows in (+self._unseen).items()
        ]
        message = f"The model's encoders never saw the values of {listed(parts, 5)}."
        return [Finding("unseen-categories", "warning", message)] if parts else []
