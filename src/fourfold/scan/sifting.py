"""Leave out the rows that cannot be judged, for all models at once, and count them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.scan.gathering import Gathered, Numbers
from fourfold.scan.spelling import Spelling, text_of
from fourfold.tally.arrays import Array
from fourfold.tally.weights import Weights
from fourfold.wording import counted, listed, percent, quoted


@dataclass
class Sieve:
    columns: Gathered
    weights: Weights | None
    #: The table's row numbers that are left, from 0; None while all are.
    kept: Array | None = None
    left_out: int = 0
    #: The same by the code of their truth, which may be that of a missing one.
    left_out_by_code: Counter[int] = field(default_factory=Counter)
    gaps: dict[str, int] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return self._rows_in(slice(None))

    def _rows_in(self, chosen: Array | slice) -> int:
        if self.weights is not None and self.weights.count is not None:
            return int(self.weights.count[chosen].sum())
        return len(self.columns.truth.codes[chosen])

    def _rows_by_code(self, chosen: Array | slice) -> Counter[int]:
        """Of the truth."""
        count = None if self.weights is None else self.weights.count
        codes = self.columns.truth.codes[chosen]
        rows = np.bincount(codes, None if count is None else count[chosen])
        return Counter({code: int(rows[code]) for code in np.flatnonzero(rows).tolist()})

    def drop_weightless(self) -> None:
        """A row of weight 0 is a deleted row, and so is not counted as left out."""
        if self.weights is not None and not self.weights.mass.all():
            self._keep(self.weights.mass > 0)

    def drop_missing(self, masks: list[tuple[str, Array | None]]) -> bool:
        """Returns whether any row went."""
        found = {name: mask for name, mask in masks if mask is not None}
        if not found:
            return False
        self.gaps |= {name: self._rows_in(mask) for name, mask in found.items()}
        is_missing = np.logical_or.reduce([mask for _, mask in masks if mask is not None])
        self.left_out += self._rows_in(is_missing)
        self.left_out_by_code += self._rows_by_code(is_missing)
        self._keep(~is_missing)
        return True

    def _keep(self, mask: Array) -> None:
        index, old = np.flatnonzero(mask), self.columns
        if not len(index):
            cause = f"a value is missing in {self._where}" if self.gaps else "its weight is 0"
            raise InputError(f"No row is left to evaluate: in each of them, {cause}.")
        self.kept = index if self.kept is None else self.kept[index]
        self.weights = self.weights and self.weights[index]
        self.columns = Gathered(
            old.truth[index],
            {model: coded[index] for model, coded in old.predicted.items()},
            {model: scores[index] for model, scores in old.scores.items()},
            {role: Numbers(c.name, c.values[index]) for role, c in old.numbers.items()},
        )

    @property
    def _where(self) -> str:
        if len(self.gaps) == 1:
            return quoted(next(iter(self.gaps)))
        return listed([f"{quoted(name)} ({rows:,})" for name, rows in self.gaps.items()], 5, "or")

    def unanswered(
        self, spelling: Spelling, unpredicted: Sequence[tuple[Any, int]]
    ) -> dict[str, tuple[int, int]]:
        """By label, since a class that was never answered is none of the classes: see Dataset."""
        if not (self.left_out or unpredicted):
            return {}
        values = self.columns.truth.values
        names: dict[Hashable, str] = {}

        def by_label(counts: Iterable[tuple[Any, int]]) -> Counter[str]:
            found = Counter[str]()
            for label, rows in counts:
                if (key := spelling.key(text := text_of(label))) is not None:
                    found[names.setdefault(key, str(text))] += rows
            return found

        answered, left_out = (
            by_label((values[code], rows) for code, rows in counts.items())
            for counts in (self._rows_by_code(slice(None)), self.left_out_by_code)
        )
        silent = left_out + by_label(unpredicted)
        return {name: (rows, rows + answered[name]) for name, rows in sorted(silent.items())}

    def findings(self, models: int) -> list[Finding]:
        if not self.left_out:
            return []
        share = self.left_out / (self.left_out + self.rows)
        message = (
            f"{counted(self.left_out, 'row')} ({percent(share)}) "
            f"left out{' for all models' if models > 1 else ''}: no value in {self._where}."
        )
        return [Finding("rows-left-out", "warning", message)]
