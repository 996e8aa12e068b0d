"""DuckDB relations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.scale.engine import Engine, interruptible
from fourfold.tables import ReadOptions
from fourfold.tables.failures import reason


class DuckTable(Engine):
    manner = "by DuckDB"
    FAIL, LENGTH, ITEM = "error({})", "len({})", "{}[{}]"
    # A window that DuckDB streams. Its random() differs between runs on several threads.
    LUCK_SQL = f"hash(row_number() OVER ()) / {float(2**64)!r}"
    #: Stops a query. A relation that the user made has no public way to do that.
    cancel: Callable[[], object] | None = None

    def __init__(
        self, relation: Any, options: ReadOptions, name: str, paths: Sequence[Path] = ()
    ) -> None:
        super().__init__(name, relation.columns, options, paths)
        with self.failures():
            places = range(len(self.columns))
            self.native = self.select(relation, [f"#{p + 1} AS c{p}" for p in places])

    def type_of(self, place: int) -> tuple[str, bool]:
        kind = str(self.native.types[place]).lower()
        return (kind.rpartition("[")[0], True) if kind.endswith("]") else (kind, False)

    def select(self, native: Any, columns: Sequence[str]) -> Any:
        return native.project(", ".join(columns))

    def head(self, native: Any, rows: int) -> Any:
        return native.limit(rows)

    def stacked(self, native: Any, columns: Mapping[str, Sequence[str]]) -> Any:
        lists = [f'unnest([{", ".join(each)}]) AS "{name}"' for name, each in columns.items()]
        return self.select(native, lists)

    def to_polars(self, native: Any) -> pl.DataFrame:
        # Run first, so that a failure is DuckDB's own error and not one of the Arrow stream.
        query = native.materialize if hasattr(native, "materialize") else native.execute
        return pl.DataFrame(interruptible(query, self.cancel) if self.cancel else query())

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def failures(self) -> Any:
        return _failures(self.name)


@contextmanager
def _failures(name: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, RuntimeError, pl.exceptions.PolarsError) as error:
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise InputError(f"DuckDB could not count {name}: {reason(error)}.") from None


def open_files(
    name: str, paths: Sequence[Path], delimiter: str | None, options: ReadOptions, limit: int | None
) -> DuckTable:
    """Parquet files, or with a delimiter, text files."""
    from glob import escape
    from tempfile import gettempdir

    files = [escape(str(path.absolute())) for path in paths]
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "temp_directory": str(Path(gettempdir(), "fourfold-duckdb")),
    }
    with _failures(name):
        connection = duckdb.connect(config=settings)
        # It would draw on standard output, which may hold JSON.
        connection.execute("SET enable_progress_bar = false")
        if limit is not None:
            connection.execute(f"SET memory_limit = '{limit // 2}B'")
        if delimiter is None:
            relation = connection.read_parquet(files)
        else:
            relation = connection.read_csv(files, header=True, sep=delimiter, all_varchar=True)
    table = DuckTable(relation, options, name, paths)
    table.cancel = connection.interrupt
    return table
