"""PySpark DataFrames."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl
from py4j.protocol import Py4JError
from pyspark import inheritable_thread_target
from pyspark.errors import PySparkException
from pyspark.sql import functions, is_remote

from fourfold.errors import InputError
from fourfold.scan.scale.engine import Engine, interruptible
from fourfold.tables import ReadOptions
from fourfold.tables.failures import reason


class SparkTable(Engine):
    manner = "by Spark"
    FAIL, LENGTH, ITEM = "raise_error({})", "array_size({})", "try_element_at({}, {})"
    LUCK_SQL = "rand(0)"

    def __init__(
        self, frame: Any, options: ReadOptions, name: str, paths: Sequence[Path] = ()
    ) -> None:
        if frame.isStreaming:
            raise InputError("A streaming DataFrame has no end. Use an Accumulator on its batches.")
        super().__init__(name, frame.columns, options, paths)
        self._fields = frame.schema.fields
        with self.failures():
            renamed = frame.toDF(*(f"c{place}" for place in range(len(self.columns))))
            vectors = [column for column, kind in renamed.dtypes if kind == "vector"]
            self.native = renamed.withColumns({column: _as_array(column) for column in vectors})
            self._types = [kind for _, kind in self.native.dtypes]

    def type_of(self, place: int) -> tuple[str, bool]:
        items = re.fullmatch(r"array<(.*)>", self._types[place])
        return (items[1], True) if items else (self._types[place], False)

    def width_of(self, place: int) -> int:
        known = self._fields[place].metadata.get("ml_attr", {}).get("num_attrs")
        return int(known) if known else super().width_of(place)

    def select(self, native: Any, columns: Sequence[str]) -> Any:
        return native.selectExpr(*columns)

    def head(self, native: Any, rows: int) -> Any:
        # As one task, which stops early. A plain limit takes that many from every partition.
        return native.coalesce(1).limit(rows)

    def stacked(self, native: Any, columns: Mapping[str, Sequence[str]]) -> Any:
        turns = [", ".join(turn) for turn in zip(*columns.values(), strict=True)]
        names = ", ".join(f"`{name}`" for name in columns)
        return native.selectExpr(f"stack({len(turns)}, {', '.join(turns)}) AS ({names})")

    def to_polars(self, native: Any) -> pl.DataFrame:
        session, tag = native.sparkSession, f"fourfold-{uuid4()}"
        if is_remote():
            add_tag, cancel = session.addTag, session.interruptTag
        else:
            add_tag, cancel = session.sparkContext.addJobTag, session.sparkContext.cancelJobsWithTag

        def collect() -> Any:
            add_tag(tag)
            return native.toArrow()

        query = inheritable_thread_target(session)(collect)
        return pl.DataFrame(interruptible(query, lambda: cancel(tag)))

    def literal(self, text: str) -> str:
        return f"CAST(X'{text.encode().hex()}' AS STRING)"

    def failures(self) -> Any:
        return failures(self.name)


def _as_array(column: str) -> Any:
    from pyspark.ml.functions import vector_to_array

    vector = functions.col(column)
    return functions.when(vector.isNotNull(), vector_to_array(vector))


@contextmanager
def failures(name: str) -> Iterator[None]:
    # PySpark logs a failed query's whole stack before it raises the error.
    logger = logging.getLogger("DataFrameQueryContextLogger")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError, EOFError) as error:
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__context__
        if cause is not None:
            raise KeyboardInterrupt from None
        raise InputError(f"Spark could not count {name}: {_reason(error)}.") from None
    finally:
        logger.disabled = was_disabled


def _reason(error: Exception) -> str:
    """The innermost cause, without the Java class names and the account of lost tasks."""
    text = type(error).__name__
    with suppress(Py4JError, ConnectionError):  # spelling a Java error asks the JVM
        text = str(error)
    causes = re.findall(r"(?:^|[\s:])(?:\w+\.)*\w*(?:Exception|Error): (.+)", text)
    last = re.split(r"\w+(?:Exception|Error): ", causes[-1])[-1] if causes else text
    return reason(Exception(re.sub(r"^\[[A-Z_.]+\] | SQLSTATE: \w+", "", last.strip())))
