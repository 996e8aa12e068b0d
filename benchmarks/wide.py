"""Look for cliffs: vary one thing at a time, through each interface, against scikit-learn.

    python benchmarks/wide.py [--rows 100 10000] [WORDS IN A VARIANT'S NAME ...]

Each cell is how many times faster fourfold is. In brackets: the same against the fastest peer,
where there is one. A mark means slower than scikit-learn, or from 1M rows under 8× it, or slower
than the peer. `evaluate` and `compare` give the same figures as all the calls before them,
`compare` for two models and with its verdict. `to_dict` is every metric with its interval, against
those same few calls without any. `command` prints as much from a CSV file, against a pandas script
that makes those calls; it is left out where the file would be the same as in the first row.
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import fast_stats
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import rapidstats
import sklearn.metrics as sk
from populations import many_classes, two_classes
from timing import machine, race

import fourfold as ff
import fourfold.sklearn as ours


def labels_as(convert):
    return lambda y, predicted, p: (convert(y), convert(predicted), p)


def scores_as(convert):
    return lambda y, predicted, p: (y, predicted, convert(p))


def all_as(convert):
    return lambda *columns: tuple(map(convert, columns))


def words(codes):
    return np.array(["no", "yes"])[codes]


VARIANTS = {
    "int64, float64": all_as(np.asarray),
    "float32 scores": scores_as(lambda p: p.astype(np.float32)),
    "bool labels": labels_as(lambda y: y.astype(bool)),
    "int8 labels": labels_as(lambda y: y.astype(np.int8)),
    "float labels": labels_as(lambda y: y.astype(float)),
    "text labels, NumPy": labels_as(words),
    "text labels, pandas": labels_as(lambda y: pd.Series(words(y))),
    "text labels, Polars": labels_as(lambda y: pl.Series(words(y))),
    "0.1% positives": all_as(np.asarray),
    "heavy ties": scores_as(lambda p: p.round(2).clip(0.01, 0.99)),
    "sorted": lambda y, predicted, p: tuple(column[p.argsort()] for column in (y, predicted, p)),
    "negative scores": scores_as(np.log),
    "strided": all_as(lambda column: np.repeat(column, 3)[::3]),
    "lists": all_as(np.ndarray.tolist),
    "pandas": all_as(pd.Series),
    "Polars": all_as(pl.Series),
    "Arrow": all_as(pa.array),
    "10 classes": None,
    "1,000 classes": None,
}
COLUMNS = (
    "accuracy",
    "f1",
    "mcc",
    "matrix",
    "auc",
    "ap",
    "log loss",
    "brier",
    "evaluate",
    "compare",
    "to_dict",
    "command",
)
MOST_SCORES = 20_000_000
SAME_FILE = (
    "int8",
    "text labels, p",
    "text labels, P",
    "strided",
    "lists",
    "pandas",
    "Polars",
    "Arrow",
)
FOLDER = tempfile.TemporaryDirectory()

SCRIPT = """
import json, sys, pandas, sklearn.metrics
table = pandas.read_csv(sys.argv[1])
given = {"labels": table["predicted"], "scores": table.iloc[:, 2:].to_numpy().squeeze()}
calls = json.loads(sys.argv[2])
print([getattr(sklearn.metrics, f)(table["y"], given[of], **more) for f, of, more in calls][0])
"""


def columns_of(variant, rows):
    rng = np.random.default_rng(0)
    if VARIANTS[variant]:
        y, p = two_classes(rng, rows, 0.001 if "0.1%" in variant else 0.5)
        y[:2], p[:2] = (0, 1), (0.1, 0.9)
        return VARIANTS[variant](y, (p > 0.5).astype(np.int64), p)
    classes = min(rows // 2, int(variant.split()[0].replace(",", "")))
    if rows * classes > MOST_SCORES:
        y = rng.integers(classes, size=rows)
        return y, np.where(rng.random(rows) < 0.7, y, rng.permutation(y)), None
    y, p = many_classes(rng, rows, np.full(classes, 1 / classes))
    y[:classes] = np.arange(classes)
    return y, p.argmax(axis=1), p


def calls_for(variant, has_scores):
    """For each single metric: scikit-learn's function, what it takes, and its options."""
    is_two = bool(VARIANTS[variant])
    positive = {"pos_label": "yes"} if "text" in variant else {}
    calls = {
        "accuracy": ("accuracy_score", "labels", {}),
        "f1": ("f1_score", "labels", positive if is_two else {"average": "macro"}),
        "mcc": ("matthews_corrcoef", "labels", {}),
        "matrix": ("confusion_matrix", "labels", {}),
    }
    if has_scores:
        calls["auc"] = "roc_auc_score", "scores", {} if is_two else {"multi_class": "ovr"}
        calls["ap"] = "average_precision_score", "scores", positive
    if has_scores and "negative" not in variant:
        calls["log loss"] = "log_loss", "scores", {}
        calls["brier"] = "brier_score_loss", "scores", positive
    return calls


def single_races(variant, y, predicted, p):
    given = {"labels": predicted, "scores": p}
    found = {
        column: {m: partial(getattr(m, name), y, given[takes], **options) for m in (ours, sk)}
        for column, (name, takes, options) in calls_for(variant, p is not None).items()
    }
    if VARIANTS[variant] and isinstance(y, np.ndarray) and y.dtype.kind in "ib":
        found["f1"]["peer"] = partial(fast_stats.binary_f1_score, y, predicted)
        found["auc"]["peer"] = partial(rapidstats.metrics.roc_auc, y, p)
        found["ap"]["peer"] = partial(rapidstats.metrics.average_precision, y, p)
        if "brier" in found:
            found["brier"]["peer"] = partial(rapidstats.metrics.brier_loss, y, p)
    return found


def whole_runs(variant, y, predicted, p):
    """For each entrance: a runner that gives the accuracy, and the number of models it judges."""
    average = "" if VARIANTS[variant] else "_macro"
    names = {"auc": f"roc_auc{average}", "ap": f"average_precision{average}", "f1": f"f1{average}"}
    wanted = [names.get(c, c) for c in calls_for(variant, p is not None) if c != "matrix"]

    def same_figures(result):
        values = [ev[name].value for ev in result.evaluations for name in wanted]
        return values[0]

    def evaluated():
        return ff.evaluate(truth=y, predicted=predicted, score=p)

    def compared():
        labels, scores = (None if c is None else {"a": c, "b": c} for c in (predicted, p))
        comparison = ff.compare(truth=y, predicted=labels, score=scores)
        return comparison.verdict and same_figures(comparison)

    return {
        "evaluate": (lambda: same_figures(evaluated()), 1),
        "compare": (compared, 2),
        "to_dict": (lambda: accuracy_in(evaluated().to_dict()), 1),
    }


def command_race(variant, y, predicted, p):
    scores, options = {}, []
    if p is not None:
        scores = {"p": p} if p.ndim == 1 else {f"p_{k}": column for k, column in enumerate(p.T)}
        options = ["--score", "p" if p.ndim == 1 else "p_{class}"]
    path = Path(FOLDER.name, "rows.csv")
    pl.DataFrame({"y": y, "predicted": predicted, **scores}).write_csv(path)
    command = [Path(sys.executable).with_name("fourfold"), "evaluate", path, "--json", *options]
    command += ["--truth", "y", "--predicted", "predicted"]
    calls = json.dumps(list(calls_for(variant, p is not None).values()))
    script = [sys.executable, "-W", "ignore", "-c", SCRIPT, path, calls]
    return {
        ours: lambda: accuracy_in(json.loads(subprocess.check_output(command))),
        sk: lambda: float(subprocess.check_output(script)),
    }


def accuracy_in(result):
    return result["models"][0]["metrics"]["accuracy"]["value"]


def times_of(variant, rows, wanted):
    """For each column of the table, the time of each of its runners."""
    columns, tolerance = columns_of(variant, rows), 1e-4 if "32" in variant else 1e-9
    timed = partial(race, seconds=0.05, least=1 if rows > 100_000 else 3, tolerance=tolerance)
    singles = single_races(variant, *columns)
    wholes = {c: run for c, run in whole_runs(variant, *columns).items() if c in wanted}
    times = {c: timed(runners) for c, runners in singles.items() if wholes or c in wanted}
    theirs = sum(each[sk] for each in times.values())
    for column, (run, models) in wholes.items():
        own = timed({ours: run, "oracle": singles["accuracy"][ours]})[ours]
        times[column] = {ours: own, sk: models * theirs}
    if "command" in wanted and not variant.startswith(SAME_FILE):
        times["command"] = timed(command_race(variant, *columns))
    return times


def cell(column, times, rows):
    ratio, over_peer = times[sk] / times[ours], times.get("peer", np.nan) / times[ours]
    is_scalar = column in COLUMNS[:8] and column != "matrix" and rows >= 1_000_000
    is_short = ratio < (8 if is_scalar else 1) or (is_scalar and over_peer < 1)
    peer = f" ({over_peer:.{0 if over_peer >= 10 else 1}f})" if "peer" in times else ""
    return f"{ratio:.{0 if ratio >= 10 else 1}f}{peer}{'!' if is_short else ''}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 10**4, 10**6, 10**7])
    parser.add_argument("--columns", nargs="+", default=COLUMNS)
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    compileall.compile_dir(Path(ff.__file__).parent, quiet=1)
    print(machine())
    for rows in given.rows:
        print(f"\n{f'{rows:,} rows':20}" + "".join(f"{column:>11}" for column in given.columns))
        for variant in VARIANTS:
            if not given.words or any(word in variant for word in given.words):
                times = times_of(variant, rows, given.columns)
                cells = (cell(c, times[c], rows) if c in times else "" for c in given.columns)
                print(f"{variant:20}" + "".join(f"{text:>11}" for text in cells), flush=True)


if __name__ == "__main__":
    main()
