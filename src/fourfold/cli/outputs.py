"""Where a result goes: the terminal, and files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from fourfold.cli import GATE_FAILED
from fourfold.cli.flags import flag, group
from fourfold.errors import InputError

if TYPE_CHECKING:
    from fourfold.results.result import Result


@group("Output", 6)
@dataclass(kw_only=True)
class Outputs:
    all: Annotated[bool, flag("Show every metric, class and pair.")] = False
    explain: Annotated[bool, flag("Fill each formula in with your counts.")] = False
    gains: Annotated[bool, flag("Show the gains table by decile.")] = False
    json: Annotated[bool, flag("Print the result as JSON, and nothing else.")] = False
    markdown: Annotated[bool, flag("Print the summary as Markdown, for a pull request.")] = False

    def __post_init__(self) -> None:
        if self.json and self.markdown:
            raise InputError("--json and --markdown both take standard output. Give one of them.")

    def deliver(self, result: Result) -> int:
        """Print and write what was asked for, and return the exit status."""
        detail = {"all": self.all, "explain": self.explain, "gains": self.gains}
        if self.json:
            print(result.to_json())
        elif self.markdown:
            print(result.to_markdown(**detail), end="")
        else:
            from fourfold.report.terminal import show

            show(result.blocks(**detail))
        return 0 if result.passed else GATE_FAILED
