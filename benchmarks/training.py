"""Race `fourfold train` and `fourfold score` against the scripts that they replace.

    python benchmarks/training.py [--train-rows 200000] [--score-rows 1000000] [--only score]

Needs the `bench` extra. The two sides run one after the other, each in a process of its own. The
exit status is 1 if a target is missed or the answers differ. The targets are for the default sizes:
on a small table, cross-validation and start-up outweigh a single fit many times.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

FEATURES = 20
FOURFOLD = [sys.executable, "-m", "fourfold"]

# Only the four fits are timed, on the same 70% of the rows that fourfold trains on.
FIT_DEFAULTS = """
import json, sys, time
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

test = pl.read_csv(sys.argv[2])
train = pl.read_csv(sys.argv[1]).join(test.select("id"), on="id", how="anti")
names = [name for name in train.columns if name not in ("id", "y")]
X, y = train.select(names).to_numpy(), train["y"].to_numpy()
models = {
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "logistic": LogisticRegression(),
    "boosted": HistGradientBoostingClassifier(random_state=0),
}
wall, cpu = time.perf_counter(), time.process_time()
for model in models.values():
    model.fit(X, y)
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
rows = test.select(names).to_numpy()
auc = {name: roc_auc_score(test["y"], m.predict_proba(rows)[:, 1]) for name, m in models.items()}
print(json.dumps({"wall": wall, "cpu": cpu, "auc": auc}))
"""

SCORE_WITH_PANDAS = """
import sys
import joblib
import pandas as pd

pipeline = joblib.load(sys.argv[2])
rows = pd.read_csv(sys.argv[1])
chances = pipeline.predict_proba(rows.drop(columns="id").to_numpy())
rows["Score_0"], rows["Score_1"] = chances.T
rows["Predicted"] = (chances[:, 1] > 0.5).astype(int)
rows.to_csv(sys.argv[3], index=False)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float


def run(*command: object) -> tuple[Cost, str]:
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    wall, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system
    return Cost(wall, cpu - before.children_user - before.children_system), done.stdout


def table(rows: int, seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, FEATURES)).round(4)
    risk = x[:, :8] @ np.linspace(1, 0.2, 8) + x[:, 8] * x[:, 9] + np.abs(x[:, 10]) - 1.8
    y = (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(np.int8)
    return pl.DataFrame({"id": np.arange(rows), **{f"x{n}": c for n, c in enumerate(x.T)}, "y": y})


def report(work: str, ours: Cost, theirs: Cost, most: float) -> bool:
    ratio = ours.wall / theirs.wall
    print(
        f"{work}: fourfold {ours.wall:.1f} s, peer {theirs.wall:.1f} s, ratio {ratio:.2f} "
        f"(CPU time {ours.cpu / theirs.cpu:.2f}); target at most {most:g}: "
        f"{'met' if ratio <= most else 'MISSED'}"
    )
    return ratio <= most


def race_training(folder: Path, rows: int) -> bool:
    data, out = folder / "train.csv", folder / "run"
    table(rows, seed=0).write_csv(data)
    ours, printed = run(*FOURFOLD, "train", data, "--truth", "y", "--out", out, "--json")
    peer = json.loads(run(sys.executable, "-c", FIT_DEFAULTS, data, out / "predictions.csv")[1])
    is_fast = report(f"Train, {rows:,} × {FEATURES}", ours, Cost(peer["wall"], peer["cpu"]), 2)
    auc = {m["name"]: m["metrics"]["roc_auc"]["value"] for m in json.loads(printed)["models"]}
    for name, own in auc.items():
        print(f"  test AUC of {name}: {own:.4f}; with the defaults {peer['auc'][name]:.4f}")
    return is_fast and all(own > peer["auc"][name] - 0.01 for name, own in auc.items())


def race_scoring(folder: Path, rows: int, name: str) -> bool:
    import joblib

    import fourfold as ff

    model = ff.train(table(20_000, seed=0), truth="y", models=name, segments=False).best
    files = "new.csv", "model.skops", "model.joblib", "ours.csv", "theirs.csv"
    data, stored, pickled, our_rows, their_rows = (folder / file for file in files)
    model.save(stored)
    joblib.dump(model.pipeline, pickled)
    table(rows, seed=1).drop("y").write_csv(data)
    ours, _ = run(*FOURFOLD, "score", data, "--model", stored, "--out", our_rows)
    theirs, _ = run(sys.executable, "-c", SCORE_WITH_PANDAS, data, pickled, their_rows)
    a, b = (pl.read_csv(f, columns=["id", "Score_1", "Predicted"]) for f in (our_rows, their_rows))
    is_same = a.shape == b.shape and np.allclose(a.to_numpy(), b.to_numpy(), rtol=0, atol=1e-9)
    is_fast = report(f"Score, {rows:,} rows, {name}", ours, theirs, 1)
    print(f"  {'same answers' if is_same else 'THE ANSWERS DIFFER'}")
    return is_fast and is_same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--train-rows", type=int, default=200_000)
    parser.add_argument("--score-rows", type=int, default=1_000_000)
    parser.add_argument("--score-with", default="boosted", help="tree, forest, logistic or boosted")
    parser.add_argument("--only", choices=["train", "score"])
    given, passed = parser.parse_args(), []
    with TemporaryDirectory() as folder:
        if given.only != "score":
            passed.append(race_training(Path(folder), given.train_rows))
        if given.only != "train":
            passed.append(race_scoring(Path(folder), given.score_rows, given.score_with))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
