from pathlib import Path

from fourfold.tables.frames import PolarsTable, open_frame
from fourfold.tables.options import ReadOptions
from fourfold.tables.spelling import NumberReader
from fourfold.tables.table import Table


def open_table(data: object, options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    if isinstance(data, Table):
        return data
    if not isinstance(data, str | Path):
        return open_frame(data, options)
    import polars as pl

    path = Path(data)
    scan = pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_csv(path, infer_schema=False)
    return PolarsTable(scan, NumberReader(options.missing, options.decimal), path.name, [path])
