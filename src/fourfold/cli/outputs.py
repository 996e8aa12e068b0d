"""Where a result goes: the terminal, and files."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar

from fourfold.cli import GATE_FAILED
from fourfold.cli.flags import FileName, flag, group
from fourfold.errors import InputError
from fourfold.wording import counted, harmless

if TYPE_CHECKING:
    from pathlib import Path

    from fourfold.results.result import Result


@group("Output", 6)
@dataclass(kw_only=True)
class Outputs:
    all: Annotated[bool, flag("Show every metric, class and pair.")] = False
    explain: Annotated[bool, flag("Fill each formula in with your counts.")] = False
    gains: Annotated[bool, flag("Show the gains table by decile.")] = False
    json: Annotated[bool, flag("Print the result as JSON, and nothing else.")] = False
    markdown: Annotated[bool, flag("Print the summary as Markdown, for a pull request.")] = False
    report: Annotated[FileName | None, flag("Write the report: one offline page.", "F.html")] = None
    with_rows: Annotated[bool, flag("Put each cell's worst data rows in the report.")] = False
    export: Annotated[FileName | None, flag("Write every table to a workbook.", "F.xlsx")] = None
    plots: Annotated[FileName | None, flag("Write each chart as a PNG file.", "DIR")] = None

    #: Whether the command writes a report without being asked.
    has_own_report: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.json and self.markdown:
            raise InputError("--json and --markdown both take standard output. Give one of them.")
        if self.with_rows and self.report is None and not self.has_own_report:
            raise InputError("--with-rows puts rows in the report. Give --report F.html too.")
        self._check_targets()

    @property
    def _writes_files(self) -> bool:
        return (self.report, self.export, self.plots) != (None, None, None)

    def _check_targets(self, inputs: Sequence[Path] = ()) -> None:
        if not self._writes_files:
            return
        from fourfold.report import targets

        if self.report is not None:
            targets.check_page(self.report, inputs)
        if self.export is not None:
            targets.check_workbook(self.export, inputs)
        if self.plots is not None:
            targets.check_chart_folder(self.plots, inputs)

    def _write_files(self, result: Result) -> list[str]:
        """Returns a line on each thing written."""
        if not self._writes_files:
            return []
        from fourfold.results.publishing.sources import input_files

        self._check_targets(input_files(result.data))
        told = []
        if self.report is not None:
            result.save(self.report, with_rows=self.with_rows)
            told.append(f"Wrote {self.report}{', which holds data rows' * self.with_rows}.")
        if self.export is not None:
            result.export(self.export)
            told.append(f"Wrote {self.export}.")
        if self.plots is not None:
            from fourfold.results.publishing.plots import save_plots

            charts = counted(len(save_plots(result, self.plots)), "chart")
            told.append(f"Wrote {charts} to {self.plots}.")
        return told

    def deliver(self, result: Result) -> int:
        """Print and write what was asked for, and return the exit status."""
        # Files first, so that a reader who closes the pipe early still gets them.
        told = self._write_files(result)
        detail = {"all": self.all, "explain": self.explain, "gains": self.gains}
        if self.json:
            print(result.to_json())
        elif self.markdown:
            print(result.to_markdown(**detail), end="")
        else:
            from fourfold.report.terminal import show

            show(result.blocks(**detail))
        if not result.passed and (self.json or self.markdown):
            from fourfold.results.text.parts import gate_text

            # Standard output then goes to a file, and the log would not say why the step failed.
            told += [f"FAIL {gate_text(gate, result)}" for gate in result.gates if not gate.passed]
        tell(*told)
        return 0 if result.passed else GATE_FAILED


def tell(*lines: str) -> None:
    """On standard error, so that standard output holds the result alone."""

    for line in lines:
        print(harmless(line), file=sys.stderr)
