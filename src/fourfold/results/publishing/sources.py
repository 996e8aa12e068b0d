"""The files that a result came from: never written over, and never shown with their folders."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from fourfold.finding import Finding
from fourfold.scan.dataset import Dataset

#: The keywords whose values are paths.
PATH_KEYWORDS = ("model", "truth_file", "test", "out")


def input_files(data: Dataset) -> list[Path]:
    named = [
        path
        for keyword in ("model", "truth_file", "test")
        for path in _paths(data.recipe.get(keyword))
    ]
    return [*(data.table.paths if data.table else ()), *named]


def data_name(data: Dataset) -> str | None:
    """The table's file, folder or pattern, without the folders above it."""
    return PurePath(data.table.name).name if data.table and data.table.paths else None


def for_sharing(finding: Finding, data: Dataset) -> Finding:
    """Without what only the terminal may show: folders, and the IDs of rows."""
    message = _without_folders(finding.message, data)
    if finding.code == "unmatched-keys":
        message = re.sub(r", such as '.*", ".", message, flags=re.DOTALL)
    return replace(finding, message=message)


def _without_folders(text: str, data: Dataset) -> str:
    files = input_files(data)
    if data.table and data.table.paths:
        files.append(Path(data.table.name))
    folders = {str(folder) for file in files for folder in (file.parent, file.absolute().parent)}
    for folder in sorted(folders - {".", os.sep}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w{re.escape(os.sep)}]){re.escape(folder + os.sep)}", "", text)
    return text


def _paths(given: Any) -> list[Path]:
    if isinstance(given, Mapping):
        given = list(given.values())
    several = given if isinstance(given, list | tuple) else [given]
    return [Path(each).expanduser() for each in several if isinstance(each, str | os.PathLike)]
