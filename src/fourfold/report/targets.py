"""The names that --report, --export and --plots take, to be checked before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from fourfold.errors import InputError
from fourfold.tables.targets import check_named, check_target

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


def check_page(path: str | Path, inputs: Sequence[Path]) -> None:
    check_named(path, "the report", (".html", ".htm"), inputs)


def check_workbook(path: str | Path, inputs: Sequence[Path]) -> None:
    check_named(path, "the workbook", (".xlsx",), inputs)


def check_chart_folder(folder: str | Path, inputs: Sequence[Path]) -> None:
    if str(folder) in ("", "-"):
        raise InputError("--plots writes several files. Name a folder for them.")
    for kind in CHART_KINDS:
        check_target(f"{folder}/{kind}.png", inputs)
