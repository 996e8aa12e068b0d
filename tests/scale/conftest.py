"""One way to hand the same Polars frame to each backend."""

import os
import shutil
import signal
import threading
from importlib.util import find_spec

import pytest

SPARK = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="session")
def spark_is_here():
    has_java = os.environ.get("JAVA_HOME") or shutil.which("java")
    if not (find_spec("pyspark") and has_java):
        refuse = pytest.fail if "FOURFOLD_NO_SKIPS" in os.environ else pytest.skip
        refuse('Spark tests need Java 17 and pip install ".[spark]"')


@pytest.fixture(scope="session")
def spark(spark_is_here):
    from fourfold.scan.scale.spark_session import session

    running = session("local[2]")
    running.conf.set("spark.sql.shuffle.partitions", 2)
    yield running
    running.stop()


@pytest.fixture(params=["batches", "duckdb", pytest.param("spark", marks=SPARK)])
def backend(request, monkeypatch):
    """Turns a frame into the `data` and `engine` keywords. Every backend gets several parts."""

    def in_batches(frame):
        monkeypatch.setattr("fourfold.scan.scale.batches._BATCH_VALUES", 1)
        monkeypatch.setattr("fourfold.scan.scale.batches._LEAST_BATCH", 1 + len(frame) // 3)
        return {"data": frame.lazy(), "engine": "batches"}

    def on_duckdb(frame):
        import duckdb

        return {"data": duckdb.connect().from_arrow(frame.to_arrow())}

    def on_spark(frame):
        import polars as pl

        rows = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        return {"data": request.getfixturevalue("spark").createDataFrame(rows)}

    return {"batches": in_batches, "duckdb": on_duckdb, "spark": on_spark}[request.param]


@pytest.fixture
def ctrl_c():
    """Presses it after some seconds. A job in the background inherits a handler that ignores it."""
    before, timers = signal.signal(signal.SIGINT, signal.default_int_handler), []

    def press_after(seconds):
        timers.append(threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGINT]))
        timers[-1].start()

    yield press_after
    for timer in timers:
        timer.cancel()
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def on_grid(monkeypatch):
    """Small data takes the path of large data: no scores are kept apart."""
    monkeypatch.setattr("fourfold.scan.scale.planning.FEW_SCORES", 0)
