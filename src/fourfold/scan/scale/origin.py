"""The cells that the passes left, and the way back to the rows where cells cannot answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.scale.contests import Contest, Subject
from fourfold.scan.scale.grid import Grid
from fourfold.scan.scale.outline import with_weights
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.source import Source
from fourfold.scan.sizing import NeedsRows
from fourfold.tally.arrays import Array
from fourfold.tally.cells import Cells

_SUMS = ("rows", "mass", "squares", "promised", "balanced", "balanced_squares")


@dataclass(frozen=True)
class Origin:
    #: None where the rows are gone for good.
    source: Source | None
    reading: Reading
    counted: Mapping[Subject, tuple[Contest, pl.DataFrame]]
    #: For each column of --by, the level of each value and of each of the dataset's entries.
    levels: Mapping[str, tuple[Mapping[str | None, float], Array]] = field(default_factory=dict)
    #: The column and the level that this is confined to, if any.
    by: str | None = None
    level: int = 0
    _cuts: dict[tuple[Subject, float], pl.DataFrame] = field(default_factory=dict)

    @property
    def manner(self) -> str:
        return self.source.manner if self.source else "batch by batch"

    def within(self, entries: Array) -> "Origin":
        for by, (_, codes) in self.levels.items() if self.by is None else ():
            level = int(codes[entries[0]])
            if np.array_equal(entries, np.flatnonzero(codes == level)):
                return replace(self, by=by, level=level)
        raise NeedsRows("Judging a part of the rows that is no group of --by")

    def table(self, subject: Subject) -> pl.DataFrame:
        return with_weights(self.counted[subject][1])

    def cells(self, model: int, score: int) -> Cells:
        return self._cells(self.table(Subject(model, score, self.by)), model)

    def cut(self, model: int, cutoff: float) -> Cells:
        """Cells of which none lies across this cutoff, from one more pass."""
        subject = Subject(model, 0, self.by)
        if (subject, cutoff) not in self._cuts:
            if self.source is None:
                raise InputError(
                    f"The rows are gone, and some that were counted together lie on both sides of "
                    f"{cutoff:.9g}. Use a cutoff with at most three decimals or the best one, or "
                    "give this one at the start: Accumulator(cutoff=...)."
                )
            contest, before = self.counted[subject]
            at_cutoff = replace(contest, grid=Grid(0, 1, (cutoff,)))
            (table,) = self.source.count(self.reading, [at_cutoff], kinds=False).cells or []
            check_same_rows(table, int(before["lines"].sum()))
            self._cuts[subject, cutoff] = with_weights(table)
        return self._cells(self._cuts[subject, cutoff], model)

    def _cells(self, table: pl.DataFrame, model: int) -> Cells:
        table = table if self.by is None else table.filter(level=self.level)
        kind = np.float32 if self.reading.roles.models[model].is_float32 else np.float64
        lowest, highest = (table[end].to_numpy().astype(kind) for end in ("lowest", "highest"))
        sums = {name: table[name].to_numpy() for name in _SUMS if name in table}
        return Cells.of(lowest, highest, table["side"].to_numpy(), sums)


def check_same_rows(cells: pl.DataFrame, lines: int) -> None:
    if not len(cells) or cells["lines"].sum() != lines:
        raise InputError(
            "The data changed between two passes over it. If it is sampled at random or still "
            "being written, save or cache it first."
        )
