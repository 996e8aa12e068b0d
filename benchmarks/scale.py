"""Race fourfold against DuckDB and MLlib on many rows.

    python benchmarks/scale.py [parquet] [billion] [spark] [--rows N] [--spark-rows N]

Each runner is a process of its own, so that its peak memory is its own. The data is written once
into a folder under the system's temporary directory.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FOLDER = Path(tempfile.gettempdir(), "fourfold-scale-benchmark")
PARTS = ("parquet", "billion", "spark")
FILES = 10
REPEATS = 3

# Rows and loss sums for each class, decision and cell of fourfold's grid: all that the matrix,
# the AUC, log loss and Brier score need. It keeps no lowest or highest score, so it proves nothing.
SAME_TALLY = """
    SELECT y, p > 0.5 AS flagged, floor(z / (8 + abs(z)) * 262144)::INT AS cell, count(*) AS n,
        sum(-ln(CASE WHEN y = 1 THEN p ELSE 1 - p END)) AS surprise, sum((p - y) ^ 2) AS squared
    FROM (SELECT y, p, ln(p / (1 - p)) AS z FROM read_parquet($files)) GROUP BY ALL
"""


def files_of(rows):
    import polars as pl

    paths = [FOLDER / f"{rows // FILES}-{part}.parquet" for part in range(FILES)]
    FOLDER.mkdir(exist_ok=True)
    for part, path in enumerate(paths):
        if not path.exists():
            rng = np.random.default_rng(part)
            truth = rng.random(rows // FILES) < 0.3
            score = 1 / (1 + np.exp(1.97 - 1.5 * (rng.normal(size=len(truth)) + 1.5 * truth)))
            draft = path.with_suffix(".part")
            pl.DataFrame({"y": truth.astype(np.int8), "p": score}).write_parquet(draft)
            draft.rename(path)
    return [str(path) for path in paths]


def figures(ev):
    metrics = ev.to_dict()["models"][0]["metrics"]
    names = ("roc_auc", "average_precision", "accuracy", "log_loss", "brier")
    return {name: metrics[name]["value"] for name in names} | {"error_bound": ev.error_bound}


def timed(work):
    start, start_cpu = time.perf_counter(), time.process_time()
    answer = work()
    return answer | {"seconds": time.perf_counter() - start, "cpu": time.process_time() - start_cpu}


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # getrusage would count the memory of the process that started this one
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def by_fourfold(files):
    import fourfold as ff

    ff.evaluate({"y": [0, 1], "p": [0.2, 0.7]}, truth="y", score="p", engine="batches").to_dict()
    return timed(lambda: figures(ff.evaluate(files, truth="y", score="p", engine="batches")))


def by_duckdb(files):
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    found = timed(lambda: connection.execute(SAME_TALLY, {"files": files}).fetchnumpy())
    y, rows, cell = found["y"] == 1, found["n"], found["cell"] - found["cell"].min()
    negative, positive = (np.bincount(cell, rows * side) for side in (~y, y))
    wins = positive @ (negative.cumsum() - negative / 2)
    return {
        "roc_auc": wins / positive.sum() / negative.sum(),
        "accuracy": rows[found["flagged"] == y].sum() / rows.sum(),
        "log_loss": found["surprise"].sum() / rows.sum(),
        "brier": found["squared"].sum() / rows.sum(),
        "seconds": found["seconds"],
        "cpu": found["cpu"],
    }


def on_spark(files):
    from pyspark.ml.evaluation import (
        BinaryClassificationEvaluator,
        MulticlassClassificationEvaluator,
    )
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql import SparkSession, functions

    import fourfold as ff

    settings = {"bindAddress": "127.0.0.1", "host": "127.0.0.1", "memory": "6g"}
    settings = {f"spark.driver.{name}": value for name, value in settings.items()}
    settings |= {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    p = functions.col("p")
    scored = spark.read.parquet(*files).select(
        functions.col("y").cast("double").alias("label"),
        array_to_vector(functions.array(1 - p, p)).alias("probability"),
        (p > 0.5).cast("double").alias("prediction"),
    )

    def ours(frame):
        return figures(ff.evaluate(frame, truth="label", score="probability"))

    def theirs(frame):
        binary = BinaryClassificationEvaluator(rawPredictionCol="probability")
        return {
            "roc_auc": binary.setMetricName("areaUnderROC").evaluate(frame),
            "average_precision": binary.setMetricName("areaUnderPR").evaluate(frame),
            "accuracy": MulticlassClassificationEvaluator(metricName="accuracy").evaluate(frame),
        }

    try:
        small = scored.sample(0.01, seed=0).cache()
        ours(small), theirs(small)  # so that neither pays for warming up the JVM
        rows = scored.cache().count()
        before = rows_read(spark)
        found = {"fourfold": timed(lambda: ours(scored))}
        found["passes"] = (rows_read(spark) - before) / max(1, one_pass(spark, scored))
        waiting = f"fourfold took {found['fourfold']['seconds']:.1f} s; MLlib takes minutes"
        print(f"{waiting} ({found['passes']:.2f} passes)", file=sys.stderr)
        return found | {"mllib": timed(lambda: theirs(scored)), "rows": rows}
    finally:
        spark.stop()


def rows_read(spark):
    """By all stages so far, as Spark counts them: from a cache, in batches."""
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    store, tracker = context.statusStore(), spark.sparkContext.statusTracker()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup())
    stages = {stage for job in jobs for stage in job.stageIds}
    return sum(store.lastStageAttempt(stage).inputRecords() for stage in stages)


def one_pass(spark, frame):
    before = rows_read(spark)
    frame.agg({"label": "sum"}).collect()
    return rows_read(spark) - before


RUNNERS = {"fourfold": by_fourfold, "duckdb": by_duckdb, "spark": on_spark}


def run(runner, files):
    command = [sys.executable, __file__, "--runner", runner, "--files", *files]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def show(name, found):
    line = f"  {name:<34}{found['seconds']:7.2f} s"
    if "peak" in found:
        line += f"{found['cpu']:8.2f} s CPU{found['peak']:7.0f} MB"
    print(line, flush=True)


def check(ours, theirs, tolerances):
    for name, tolerance in tolerances.items():
        if abs(ours[name] - theirs[name]) > tolerance:
            sys.exit(f"The answers differ: {name} is {ours[name]} against {theirs[name]}.")


def race_parquet(rows):
    files = files_of(rows)
    runs = [("fourfold", files), ("duckdb", files), ("fourfold", files[:1])]
    turns = [[run(*each) for each in runs] for _ in range(REPEATS)]
    ours, duck, tenth = (min(each, key=lambda r: r["seconds"]) for each in zip(*turns, strict=True))
    check(ours, duck, {"roc_auc": 1e-5, "accuracy": 1e-12, "log_loss": 1e-9, "brier": 1e-9})
    print(f"{rows:,} Parquet rows, best of {REPEATS}")
    show("fourfold, everything", ours)
    show("DuckDB, the group-by alone", duck)
    show("fourfold, a tenth of the rows", tenth)
    print(f"  {duck['seconds'] / ours['seconds']:.2f}× DuckDB's speed (target 1×, under 1,000 MB)")
    print(
        f"  ten times the rows take {ours['seconds'] / tenth['seconds']:.1f}× (target 12× at most)"
    )
    print(f"  error bound {ours['error_bound']:.1e} (target 1e-05)")


def run_billion(rows):
    files = files_of(rows)
    once, found = run("fourfold", files), run("fourfold", files * 10)
    check(found, once, dict.fromkeys(("roc_auc", "accuracy", "log_loss", "brier"), 1e-9))
    print(f"{10 * rows:,} Parquet rows: the same files ten times")
    show("fourfold, everything", found)


def race_spark(rows):
    found = run("spark", files_of(rows))
    ours, theirs = found["fourfold"], found["mllib"]
    # MLlib thins its curves to 1,000 points, and joins those of the PR curve by straight lines.
    check(ours, theirs, {"roc_auc": 1e-4, "average_precision": 1e-3, "accuracy": 1e-12})
    print(f"{found['rows']:,} cached rows on local Spark")
    show("fourfold, everything", ours)
    show("MLlib: ROC, PR and accuracy", theirs)
    print(f"  {theirs['seconds'] / ours['seconds']:.2f}× MLlib's speed (target 2×)")
    print(f"  {found['passes']:.2f} passes over the rows (target 3 at most)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--spark-rows", type=int, default=20_000_000)
    parser.add_argument("--runner", choices=RUNNERS, help=argparse.SUPPRESS)
    parser.add_argument("--files", nargs="*", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if given.runner:
        print(json.dumps(RUNNERS[given.runner](given.files) | {"peak": peak_megabytes()}))
        return
    parts = given.parts or PARTS
    if "parquet" in parts:
        race_parquet(given.rows)
    if "billion" in parts:
        run_billion(given.rows)
    if "spark" in parts:
        race_spark(given.spark_rows)


if __name__ == "__main__":
    main()
