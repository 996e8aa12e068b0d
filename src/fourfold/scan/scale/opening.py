"""Hand a frame or files to DuckDB or Spark, without reading them here."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fourfold.errors import InputError
from fourfold.scan.sizing import Sizing, engine_of
from fourfold.tables import ReadOptions, Table, open_table
from fourfold.tables.failures import reading
from fourfold.tables.paths import files_named
from fourfold.tables.table import IN_MEMORY

_PACKAGES = {"duckdb": ("duckdb",), "spark": ("pyspark", "pyarrow")}


def open_on_engine(data: Any, sizing: Sizing, options: ReadOptions) -> Table:
    engine = engine_of(data) or str(sizing.engine)
    if sizing.engine not in (None, engine):
        raise InputError(f"The data is already in {engine}. Leave out engine=.")
    if not all(map(find_spec, _PACKAGES[engine])):
        raise InputError(
            f'This needs the {engine} extra: in a clone of fourfold, run pip install ".[{engine}]"'
        )
    if engine_of(data):
        native = data.to_native() if hasattr(type(data), "to_native") else data
        if engine == "duckdb":
            from fourfold.scan.scale.duck import DuckTable

            return DuckTable(native, options, IN_MEMORY)
        from fourfold.scan.scale.spark import SparkTable

        return SparkTable(native, options, IN_MEMORY)

    named = data if isinstance(data, list | tuple) else [data]
    if not _are_paths(named) or "-" in named:
        raise InputError(f"--engine {engine} reads files. Name Parquet or CSV files.")
    if engine == "spark" and all("://" in os.fspath(each) for each in named):
        from fourfold.scan.scale import spark_session

        return spark_session.open_files(named[0], named, None, options, sizing.master)
    name, paths, delimiter = _files(named, engine, options)
    if engine == "duckdb":
        from fourfold.scan.scale import duck

        return duck.open_files(name, paths, delimiter, options, sizing.limit)
    from fourfold.scan.scale import spark_session

    return spark_session.open_files(name, paths, delimiter, options, sizing.master)


def _are_paths(named: Any) -> bool:
    return bool(named) and all(isinstance(each, str | os.PathLike) for each in named)


def _files(named: Any, engine: str, options: ReadOptions) -> tuple[str, list[Path], str | None]:
    """A name for messages, the files, and their delimiter unless they are Parquet."""
    name = Path(named[0]).name or os.fspath(named[0])
    with reading(name, "Check the path."):
        paths = [path for each in named for path in files_named(each)]
        with paths[0].open("rb") as file:
            first = file.readline(1 << 20)
    if first.startswith(b"PAR1"):
        return name, paths, None
    # An engine gets only text that it will split just as the reader here does.
    table = open_table(paths[0], options)
    line = first.decode("utf-8-sig", "replace").rstrip("\r\n")
    for delimiter in filter(None, (options.separator, ",", ";", "\t", "|")):
        if [cell.strip('"') for cell in line.split(delimiter)] == table.header and not table.notes:
            return name, paths, delimiter
    raise InputError(
        f"--engine {engine} reads Parquet, and plain CSV in UTF-8 with names in the first line. "
        f"For {name}, use --engine batches."
    )
