"""What only Spark has: vectors, tasks that fail, and executors in other processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from oracles import close
from scale_cases import binary

import fourfold as ff

pytestmark = pytest.mark.xdist_group("spark")


def test_the_probability_vector_of_spark_ml(spark):
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.ml.feature import VectorAssembler

    rows = spark.createDataFrame(binary()["y", "logit"].to_arrow())
    rows = VectorAssembler(inputCols=["logit"], outputCol="features").transform(rows)
    scored = LogisticRegression(labelCol="y", maxIter=3).fit(rows).transform(rows)
    theirs = BinaryClassificationEvaluator(labelCol="y", numBins=0).evaluate(scored)
    right = scored.filter("y = prediction").count() / scored.count()
    for column in ("probability", "rawPrediction"):
        ev = ff.evaluate(scored, truth="y", score=column)
        assert (ev["roc_auc"].value, ev["accuracy"].value) == close((theirs, right))


def test_only_tallies_reach_the_driver_in_three_queries(spark, monkeypatch):
    from fourfold.scan.scale.spark import SparkTable

    queries, collect = [], SparkTable.to_polars

    def watched(self, native):
        found = collect(self, native)
        queries.append((native._jdf.queryExecution().optimizedPlan().toString(), len(found)))
        return found

    monkeypatch.setattr(SparkTable, "to_polars", watched)
    rows = spark.range(1_000_000).selectExpr("id % 2 AS y", "(rand(1) + id % 2) / 2 AS p")
    ev = ff.evaluate(rows, truth="y", score="p")
    assert ev.to_dict()["rows"] == 1_000_000
    first_rows, kinds, cells = (size for _, size in queries)
    assert first_rows == kinds == 2
    assert cells < 200_000
    for plan, _ in queries:
        assert "Aggregate" in plan
        assert "Window" not in plan
        assert "Python" not in plan


def test_a_failed_task_ends_in_one_line(spark):
    rows = spark.range(300_000, numPartitions=3).selectExpr(
        "id % 2 AS y", "CASE WHEN id = 299999 THEN raise_error('disk on fire') ELSE 0.5D END AS p"
    )
    with pytest.raises(ff.InputError, match=r"^Spark could not count the table: disk on fire\.$"):
        ff.evaluate(rows, truth="y", score="p")


def test_ctrl_c_cancels_the_job_and_keeps_the_session(spark, ctrl_c):
    endless = spark.range(10**10, numPartitions=2).selectExpr("id % 2 AS y", "id % 7 / 7 AS p")
    ctrl_c(4)
    with pytest.raises(KeyboardInterrupt):
        ff.evaluate(endless, truth="y", score="p")
    assert spark.range(10).count() == 10
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()  # the tracker hears of it late
    assert not spark.sparkContext.statusTracker().getActiveJobsIds()


def test_executors_in_other_processes(spark_is_here, tmp_path):
    import pyspark

    home = Path(pyspark.__file__).parent
    scala = next(home.glob("jars/spark-core_*.jar")).name.removeprefix("spark-core_")[:4]
    settings = {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": scala}
    settings |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
    binary().write_parquet(tmp_path / "scored", partition_by="fold")
    words = ["evaluate", "scored", "--truth", "y", "--score", "other", "--weight", "w", "--json"]
    words += ["--engine", "spark", "--master", "local-cluster[2,1,1024]"]
    done = subprocess.run(
        [sys.executable, "-m", "fourfold", *words],
        capture_output=True,
        cwd=tmp_path,
        env=os.environ | settings,
        timeout=150,
    )
    assert done.returncode == 0, done.stderr
    held = ff.evaluate(tmp_path / "scored", truth="y", score="other", weight="w")
    for name, found in json.loads(done.stdout)["models"][0]["metrics"].items():
        assert found["value"] == close(held[name].value, 1e-9), name
