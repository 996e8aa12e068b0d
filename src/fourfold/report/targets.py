"""Refuse a file name before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from fourfold.errors import InputError, listed
from fourfold.tables.targets import check_target

PAGE_ENDINGS = (".html", ".htm")
WORKBOOK_ENDINGS = (".xlsx",)
CHART_ENDINGS = (".png", ".svg", ".pdf", ".json")
#: --plots names its files after them.
CHART_KINDS = (
    "matrix",
    "roc",
    "pr",
    "gain",
    "lift",
    "deciles",
    "scores",
    "calibration",
    "tradeoff",
    "cost",
    "leaderboard",
    "importance",
)


def check_named(
    path: str | Path, what: str, endings: Sequence[str], inputs: Sequence[Path] = ()
) -> None:
    check_target(path, inputs)
    if Path(path).suffix.lower() not in endings:
        raise InputError(
            f"Cannot write {what} to {path}: its name has to end in {listed(endings, joiner='or')}."
        )


def check_chart_folder(folder: str | Path, inputs: Sequence[Path] = ()) -> None:
    if str(folder) in ("", "-"):
        raise InputError("--plots writes several files. Name a folder for them.")
    for kind in CHART_KINDS:
        check_target(f"{folder}/{kind}.png", inputs)
