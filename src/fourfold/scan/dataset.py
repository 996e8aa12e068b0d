"""What a scan yields: the tallies of each model, and all that is known about the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fourfold.finding import Finding
from fourfold.scan.classes import Classes
from fourfold.scan.groups import Grouping
from fourfold.scan.levels import Levels
from fourfold.tables import Table
from fourfold.tally.arrays import Array
from fourfold.tally.rows import Truth
from fourfold.tally.tallies import Tallies

if TYPE_CHECKING:
    from fourfold.scan.scale.origin import Origin


@dataclass(frozen=True)
class Dataset:
    classes: Classes
    truth: Truth
    models: Mapping[str, Tallies]
    rows: int
    rows_left_out: int = 0
    findings: tuple[Finding, ...] = ()
    table: Table | None = None
    #: Each entry's row in the table, from 0; None where they are the same.
    kept: Array | None = None
    #: By model: the column that its labels came from, and the cutoff that it was saved with.
    label_columns: Mapping[str, str] = field(default_factory=dict)
    saved_cutoffs: Mapping[str, float] = field(default_factory=dict)
    #: The keywords of the call, as far as they are names and numbers and not data.
    recipe: Mapping[str, Any] = field(default_factory=dict)
    groupings: tuple[Grouping, ...] = ()
    #: The columns that hold truth, predictions and weights; and the others, once searched.
    used_columns: tuple[str, ...] = ()
    searched: dict[tuple[str, ...] | None, list[Levels]] = field(default_factory=dict)
    #: By true label: its rows that lacked a prediction or a score, and all its rows.
    unanswered: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    #: Whether the predictions were made here, by a fitted model.
    is_fitted: bool = False
    #: Set where the rows were counted and let go, so that entries are no rows of the table.
    origin: "Origin | None" = None

    @property
    def positive(self) -> str | None:
        return None if self.truth.positive is None else self.classes.names[self.truth.positive]

    def part(self, entries: Array, model: str) -> "Dataset":
        """These entries of one model. Classes, the positive one and the score's scale stay."""
        tallies = self.models[model][entries]
        return replace(
            self,
            truth=tallies.truth,
            models={model: tallies},
            rows=tallies.truth.rows,
            rows_left_out=0,
            unanswered={},
            findings=(),
            kept=entries if self.kept is None else self.kept[entries],
            groupings=(),
            searched={},
            origin=self.origin and self.origin.within(entries),
        )
