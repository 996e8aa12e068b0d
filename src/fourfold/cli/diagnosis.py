"""The flags that ask where a model fails."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from fourfold.cli.flags import FileName, flag, group
from fourfold.cli.outputs import tell
from fourfold.errors import InputError
from fourfold.wording import counted, quoted

if TYPE_CHECKING:
    from fourfold.results.evaluation import Evaluation


@group("Where it fails", 7)
@dataclass(kw_only=True)
class Diagnosis:
    by: Annotated[list[str] | None, flag("Results for each value. Repeatable.", "COL")] = None
    segments: Annotated[bool, flag("Search the other columns for weak segments.")] = False
    errors: Annotated[
        FileName | None, flag("Write the misclassified rows, most confident first.", "FILE")
    ] = None
    cell: Annotated[
        str | None, flag("Write only this cell's rows: fp, fn, or ACTUAL,PREDICTED.", "CELL")
    ] = None

    def __post_init__(self) -> None:
        if self.cell is not None and self.errors is None:
            raise InputError("--cell picks the rows that --errors writes. Give --errors FILE too.")
        if self.errors == "-":
            raise InputError("--errors needs a file, because the summary takes standard output.")
        if self.errors is not None:
            from fourfold.tables import check_table_target

            check_table_target(self.errors)

    @property
    def keywords(self) -> dict[str, Any]:
        return {"by": self.by, "segments": self.segments or None}

    def write_errors(self, ev: Evaluation) -> None:
        if self.errors is None:
            return
        from fourfold.results import row_tables
        from fourfold.tables import write_table

        actual, comma, predicted = (self.cell or "").partition(",")
        cell = (None, actual or None, predicted or None) if comma else (self.cell, None, None)
        frame = row_tables.errors(ev, *cell, verbatim=True)
        inputs = ev.data.table.paths if ev.data.table else ()
        rows = write_table(frame, self.errors, inputs, for_spreadsheet=True)
        is_capped = ev.data.origin and rows == row_tables.MOST_ERRORS
        more = " These are the most confident; there may be more." if is_capped else ""
        tell(f"Wrote {counted(rows, 'row')} of {quoted(ev.name)} to {self.errors}.{more}")
