"""The parts that a text summary is made of. The terminal and Markdown draw the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

#: The columns that a summary is laid out for.
WIDTH = 80

Tone = Literal["plain", "strong", "quiet", "good", "bad"]


@dataclass(frozen=True)
class Words:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Notices:
    """Lines that each begin with a tag, such as Warning or PASS."""

    lines: Sequence[tuple[Words, str]]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str | Words]]
    title: str = ""
    #: One letter for each column, l or r. By default the first is left and the others right.
    align: str = ""
    caption: str = ""

    @property
    def sides(self) -> str:
        return self.align or "l" + "r" * (len(self.header) - 1)


@dataclass(frozen=True)
class SideBySide:
    title: str
    grids: Sequence[Grid]


Block = Words | Notices | Grid | SideBySide
