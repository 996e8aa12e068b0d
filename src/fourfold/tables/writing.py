"""Rows out to a file, in the format that its suffix names."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from fourfold.errors import InputError
from fourfold.tables.failures import reason
from fourfold.tables.names import unpatterned
from fourfold.tables.spelling import number_pattern
from fourfold.tables.targets import check_named, whole_file

if TYPE_CHECKING:
    import polars as pl

    Batches = Iterator[pl.DataFrame]

FORMULA = r"^\s*[=+@-]"


def write_table(
    frames: pl.DataFrame | Iterable[pl.DataFrame],
    path: str | Path,
    inputs: Sequence[Path] = (),
    *,
    for_spreadsheet: bool = False,
) -> int:
    """Write the whole file or nothing, and return the number of rows. '-' is CSV on stdout.

    `for_spreadsheet` puts an apostrophe before CSV text that a spreadsheet would run as a formula.
    """
    import polars as pl

    check_table_target(path, inputs)
    heights = []

    def batches() -> Batches:
        for frame in [frames] if isinstance(frames, pl.DataFrame) else frames:
            heights.append(frame.height)
            yield _defused(frame) if for_spreadsheet and _suffix(path) in SEPARATORS else frame

    try:
        if str(path) == "-":
            for number, frame in enumerate(batches()):
                sys.stdout.write(flat(frame).write_csv(include_header=number == 0))
        else:
            with whole_file(path, inputs) as draft:
                WRITERS[_suffix(path)](batches(), draft)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from None
    return sum(heights)


def check_table_target(path: str | Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse now what `write_table` would refuse, before any work is done."""
    if str(path) != "-":
        check_named(path, "rows", list(WRITERS), inputs)


def _suffix(path: str | Path) -> str:
    return ".csv" if str(path) == "-" else Path(path).suffix.lower()


def flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists, structs, bytes and durations as text, for formats that have no such cells."""
    import polars as pl

    from fourfold.tables.arrays import as_text

    odd = [
        c for c in frame if c.dtype.is_nested() or c.dtype in (pl.Binary, pl.Duration, pl.Object)
    ]
    return frame.with_columns(as_text(column.name, column.to_list()) for column in odd)


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    def defuse(text: pl.Series) -> pl.Series:
        is_number = text.str.strip_chars().str.contains("|".join(map(number_pattern, ".,")))
        runs = text.str.contains(FORMULA) & ~is_number
        return text.zip_with(~runs.fill_null(False), "'" + text)

    texts = frame.select(pl.selectors.string(include_categorical=True) | pl.selectors.enum())
    frame = frame.with_columns(defuse(unpatterned(c).cast(pl.String)).alias(c.name) for c in texts)
    frame.columns = defuse(pl.Series(frame.columns, dtype=pl.String)).to_list()
    return frame


def _write_delimited(separator: str, batches: Batches, path: Path) -> None:
    with path.open("wb") as file:
        for number, frame in enumerate(batches):
            flat(frame).write_csv(file, separator=separator, include_header=number == 0)


def _write_json_lines(batches: Batches, path: Path) -> None:
    import polars as pl

    with path.open("wb") as file:
        for frame in batches:
            frame.with_columns(pl.selectors.binary().bin.encode("base64")).write_ndjson(file)


def _write_columnar(
    sink: Callable[[pl.LazyFrame, Path], object], batches: Batches, path: Path
) -> None:
    """Polars has no writer to append to, so each batch waits on disk for one streaming copy."""
    from tempfile import TemporaryDirectory

    import polars as pl

    first, second = next(batches, pl.DataFrame()), next(batches, None)
    if second is None:
        sink(first.lazy(), path)
        return
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        parts = []
        for number, frame in enumerate(chain([first, second], batches)):
            parts.append(Path(folder, f"{number}.arrow"))
            frame.write_ipc(parts[-1], compression="lz4")
        scans = [pl.scan_ipc(part, glob=False, hive_partitioning=False) for part in parts]
        sink(pl.concat(scans, how="vertical_relaxed", parallel=False), path)


def _write_sheet(batches: Batches, path: Path) -> None:
    from fourfold.tables.sheets import write_sheet

    write_sheet(map(flat, batches), path)


SEPARATORS = {".csv": ",", ".tsv": "\t"}
WRITERS: dict[str, Callable[[Batches, Path], None]] = {
    **{suffix: partial(_write_delimited, mark) for suffix, mark in SEPARATORS.items()},
    ".parquet": partial(_write_columnar, lambda rows, path: rows.sink_parquet(path)),
    ".arrow": partial(_write_columnar, lambda rows, path: rows.sink_ipc(path)),
    ".jsonl": _write_json_lines,
    ".xlsx": _write_sheet,
}
