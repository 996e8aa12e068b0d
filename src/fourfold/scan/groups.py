"""The groups of `--by`, and the columns that `--segments` may search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fourfold.caching import cached_property
from fourfold.errors import InputError
from fourfold.scan.levels import Kept, Levels, levels_of
from fourfold.tables import Table, likely_columns, open_table
from fourfold.tally.arrays import Array
from fourfold.tally.slots import Slots
from fourfold.tally.tallies import Tallies
from fourfold.tally.threads import spread
from fourfold.wording import quoted

MOST_GROUPS = 10_000

_QUARTILES = (0.25, 0.5, 0.75)
# Finer in the tails, where small weak segments tend to lie.
_SEARCH_QUANTILES = (0.05, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95)


@dataclass(frozen=True)
class Grouping:
    levels: Levels

    @classmethod
    def of(cls, name: str, column: Any, table: Table | None, kept: Kept) -> "Grouping":
        levels = levels_of(name, column, table or open_table({}), kept, _QUARTILES)
        if levels is None or len(levels.names) > MOST_GROUPS:
            raise InputError(
                f"--by {quoted(name)} does not give a few groups: the limit is {MOST_GROUPS:,} "
                "plain values. Pass a column such as a region or a fold, not an ID or free text."
            )
        return cls(levels)

    def slot_counts(self, tallies: Tallies, cutoff: float | None) -> tuple[Array, bool]:
        """Each level's histogram of how the model did, and whether that is by score."""
        entries, codes = tallies.by_level(self.levels.column, self.levels.codes)
        slots = Slots.of(entries, cutoff)
        return slots.count([codes], [self.levels.size]), slots.is_ranking

    @cached_property
    def members(self) -> dict[int, Array]:
        """The rows of each level that has any."""
        codes = self.levels.codes
        sizes = np.bincount(codes, minlength=self.levels.size)
        parts = np.split(codes.argsort(kind="stable"), sizes.cumsum()[:-1])
        return {level: rows for level, rows in enumerate(parts) if len(rows)}


def searchable(
    table: Table | None, wanted: Sequence[str] | None, used: Sequence[str], kept: Kept
) -> list[Levels]:
    """The wanted columns, or all that are not the truth, a prediction or a weight."""
    if table is None:
        raise InputError("Segments are searched in a table's other columns. Pass the whole table.")
    if wanted is None:
        skipped = {*used, *likely_columns(table).predicted}
        wanted = [c for c in table.columns if c not in skipped and table.header.count(c) < 2]
    columns, _ = table.read(wanted)

    def one(name: str) -> Levels | None:
        return levels_of(table.find(name), columns[name], table, kept, _SEARCH_QUANTILES)

    found = spread(one, wanted, sum(map(len, columns.values())))
    return [levels for levels in found if levels is not None and len(levels.names) > 0]
