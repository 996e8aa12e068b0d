"""Start Spark for `--engine spark`, and read files with it."""

import logging
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from fourfold.errors import InputError
from fourfold.scan.scale.spark import SparkTable, failures
from fourfold.tables import ReadOptions
from fourfold.wording import quoted

_LOOPBACK = "127.0.0.1"


def open_files(
    name: str,
    files: Sequence[Path | str],
    delimiter: str | None,
    options: ReadOptions,
    master: str | None,
) -> SparkTable:
    """Parquet files, or with a delimiter, text files. A string is an address for Spark to read."""
    paths = [file for file in files if isinstance(file, Path)]
    named = [
        file if isinstance(file, str) else re.sub(r"([][{}*?\\])", r"\\\1", str(file.absolute()))
        for file in files
    ]
    with failures(name):
        reader = session(master).read
        if len(paths) > 1:
            # So that folders such as 'fold=3' become a column.
            reader = reader.option(
                "basePath", os.path.commonpath([p.absolute().parent for p in paths])
            )
        if delimiter is None:
            frame = reader.parquet(*named)
        else:
            strict = {"mode": "FAILFAST", "enforceSchema": False, "escape": '"'}
            frame = reader.csv(named, header=True, sep=delimiter, **strict)
        return SparkTable(frame, options, name, paths)


def session(master: str | None) -> Any:
    """The running session if there is one; else a new one, which ends with this process."""
    if (running := SparkSession.getActiveSession()) is not None:
        if master not in (None, own := running.conf.get("spark.master")):
            raise InputError(f"Spark already runs on {quoted(own)}. Leave out --master.")
        return running
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise InputError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    master = master or "local[*]"
    settings: dict[str, Any] = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": str(sys.stderr.isatty()).lower(),
        "spark.driver.extraJavaOptions": f"-Dlog4j2.configurationFile={_quiet_logging()}",
        "spark.sql.catalogImplementation": "in-memory",
    }
    if master.startswith("local"):
        # A real cluster has to reach the driver; on one machine nothing else should.
        os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
        settings |= {"spark.driver.bindAddress": _LOOPBACK, "spark.driver.host": _LOOPBACK}
        settings["spark.driver.memory"] = "2g"
    logging.getLogger("py4j").disabled = True

    is_main = threading.current_thread() is threading.main_thread()
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        return (
            SparkSession.builder.master(master)
            .appName("fourfold")
            .config(map=settings)
            .getOrCreate()
        )
    finally:
        # PySpark's own handler calls the JVM in the middle of another call, and fails noisily.
        if is_main and on_interrupt is not None:
            signal.signal(signal.SIGINT, on_interrupt)


def _quiet_logging() -> str:
    """Spark would print a failed task's Java stack; the error says the cause in one line."""
    return Path(__file__).with_name("spark_logging.properties").as_uri()
