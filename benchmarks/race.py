"""Race fourfold against its fastest peers, check that the answers agree, and print the ratios.

python benchmarks/race.py [--chart docs/speed.svg] [WORDS IN A ROW'S NAME ...]
"""

import argparse
import compileall
import json
import subprocess
import sys
import tempfile
import tracemalloc
from functools import cache
from pathlib import Path

import fast_stats
import numpy as np
import pandas as pd
import polars as pl
import polars_ds
import rapidstats
import scors
import sklearn.metrics as sk
from populations import many_classes, rivals, two_classes
from timing import duration, machine, race

import fourfold as ff
import fourfold.sklearn as ours

M = 1_000_000
ROWS = {}
FOLDER = tempfile.TemporaryDirectory()

PEER_SCRIPT = """
import sys, polars as pl
from rapidstats import metrics
table = pl.read_csv(sys.argv[1])
truth, score = table["y"], table["p"]
print(metrics.confusion_matrix(truth, score > 0.5), metrics.average_precision(truth, score))
print(metrics.roc_auc(truth, score))
"""


def row(name, target, against=None, tolerance=1e-9):
    """Declares a race. `target` is the ratio wanted over `against`, or over the fastest peer."""

    def declare(runners):
        ROWS[name] = runners, target, against, tolerance

    return declare


def rng():
    return np.random.default_rng(0)


@cache
def scored(rows):
    return two_classes(rng(), rows, prevalence=0.5)


def frame(rows):
    return pl.DataFrame(dict(zip("yp", scored(rows), strict=True)))


def auc_in(result):
    return result["models"][0]["metrics"]["roc_auc"]["value"]


def command(path, *options):
    line = [
        Path(sys.executable).with_name("fourfold"),
        "evaluate",
        path,
        "--truth",
        "y",
        "--score",
        "p",
        *options,
    ]
    return lambda: subprocess.run(line, capture_output=True, check=True, text=True).stdout


def as_csv(table, name):
    table.write_csv(path := Path(FOLDER.name) / f"{name}.csv")
    return path


def matrix_runners(truth, predicted):
    return {
        "fourfold": lambda: ours.confusion_matrix(truth, predicted),
        "scikit-learn": lambda: sk.confusion_matrix(truth, predicted),
        "fast-stats": lambda: fast_stats.confusion_matrix(truth, predicted),
    }


@row("Binary matrix, 10M", 2)
def _():
    truth, score = scored(10 * M)
    predicted = (score > 0.5).astype(np.int64)

    def of_two():
        tp, fp, fn = fast_stats.binary_tp_fp_fn(truth, predicted)
        return [[len(truth) - tp - fp - fn, fp], [fn, tp]]

    return matrix_runners(truth, predicted) | {"fast-stats": of_two}


@row("10-class matrix, 10M", 20)
def _():
    return matrix_runners(*rng().integers(10, size=(2, 10 * M)))


@row("Text labels in pandas, 1M", 4)
def _():
    words = np.array(["churned", "stayed"])[rng().integers(2, size=(M, 2))]
    table = pd.DataFrame(words, columns=["a", "b"])
    return {
        "fourfold": lambda: ours.confusion_matrix(table["a"], table["b"]).ravel(),
        "scikit-learn": lambda: sk.confusion_matrix(table["a"], table["b"]).ravel(),
        "pandas groupby": lambda: table.groupby(["a", "b"]).size().to_numpy(),
    }


def ranking_runners(name, short, rows, weight=None):
    truth, score = scored(rows)
    flags = truth.astype(bool)
    return {
        "fourfold": lambda: getattr(ours, name)(truth, score, sample_weight=weight),
        "scikit-learn": lambda: getattr(sk, name)(truth, score, sample_weight=weight),
        "rapidstats": lambda: getattr(rapidstats.metrics, short)(flags, score, weight),
        "scors": lambda: getattr(scors, short)(flags, score, weights=weight),
    }


row("ROC AUC, 10M", 6)(lambda: ranking_runners("roc_auc_score", "roc_auc", 10 * M))
row("Average precision, 10M", 5)(
    lambda: ranking_runners("average_precision_score", "average_precision", 10 * M)
)
row("Weighted ROC AUC, 10M", 2)(
    lambda: ranking_runners("roc_auc_score", "roc_auc", 10 * M, rng().random(10 * M))
)
row("ROC AUC, 1,000 rows", 30, "scikit-learn")(
    lambda: ranking_runners("roc_auc_score", "roc_auc", 1000)
)


@row("One-vs-rest AUC, 1M × 10", 4)
def _():
    truth, scores = many_classes(rng(), M, np.full(10, 0.1))
    each = rapidstats.metrics.roc_auc
    return {
        "fourfold": lambda: ours.roc_auc_score(truth, scores, multi_class="ovr"),
        "scikit-learn": lambda: sk.roc_auc_score(truth, scores, multi_class="ovr"),
        "rapidstats": lambda: np.mean([each(truth == k, scores[:, k]) for k in range(10)]),
    }


@row("Everything with intervals, 10M", 5, tolerance=1e-6)
def _():
    (truth, score), table = scored(10 * M), frame(10 * M)
    return {
        "fourfold": lambda: auc_in(ff.evaluate(truth=truth, score=score).to_dict()),
        "polars-ds (no intervals)": lambda: table.select(
            polars_ds.query_binary_metrics("y", "p")
        ).item()["roc_auc"],
    }


@row("Everything with intervals, 100k", 200, tolerance=1e-3)
def _():
    truth, score = scored(100_000)

    def bootstrap():
        resampling = rapidstats.Bootstrap(seed=0)
        resampling.confusion_matrix(truth, score > 0.5)
        return resampling.roc_auc(truth, score)[1]

    return {
        "fourfold": lambda: auc_in(ff.evaluate(truth=truth, score=score).to_dict()),
        "rapidstats bootstrap": bootstrap,
    }


@row("Compare 4 models, all pairs, 1M", 5)
def _():
    truth, scores = rivals(rng(), M, [0.8, 0.81, 0.82, 0.82])

    def compared():
        models = ff.compare(truth=truth, score=scores).to_dict()["models"]
        return [
            [m["metrics"][name]["value"] for name in ("roc_auc", "average_precision")]
            for m in models
        ]

    metrics = sk.roc_auc_score, sk.average_precision_score
    return {
        "fourfold": compared,
        "scikit-learn": lambda: [
            [metric(truth, score) for metric in metrics] for score in scores.values()
        ],
    }


def command_runners(rows):
    path = as_csv(frame(rows), rows)
    script, summary = [sys.executable, "-c", PEER_SCRIPT, path], command(path)
    return {
        "fourfold": lambda: float(summary().partition("ROC AUC")[2].split()[0]),
        "Polars + rapidstats script": lambda: float(subprocess.check_output(script).split()[-1]),
    }


row("Command, 10M-row CSV", 2.5, tolerance=5e-4)(lambda: command_runners(10 * M))
row("Command, 1,000-row CSV", 1, tolerance=5e-4)(lambda: command_runners(1000))


def against_plain(table, *options):
    path = as_csv(table, "wide")
    with_options, plain = command(path, "--json", *options), command(path, "--json")
    return {
        "fourfold": lambda: auc_in(json.loads(with_options())),
        "the plain command": lambda: auc_in(json.loads(plain())),
    }


@row("Command, --by 1,000 groups, 10M", 1 / 3)
def _():
    store = pl.Series(rng().integers(1000, size=10 * M)).cast(pl.String)
    return against_plain(frame(10 * M).with_columns(store="s" + store), "--by", "store")


@row("Command, --segments, 1M × 20", 1 / 10)
def _():
    draw = np.random.default_rng(1)
    numbers = {f"x{n}": draw.normal(size=M).round(4) for n in range(12)}
    words = {f"c{n}": draw.choice(list("abcdefghij")[: n + 2], M) for n in range(8)}
    return against_plain(frame(M).hstack(pl.DataFrame(numbers | words)), "--segments")


def extra_memory():
    truth, score = scored(10 * M)
    tracemalloc.start()
    ff.evaluate(truth=truth, score=score).to_dict()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / (truth.nbytes + score.nbytes)


def draw_chart(results, path):
    import vl_convert

    base = {"y": {"field": "work", "sort": None, "title": None, "axis": {"labelLimit": 300}}}
    scale = {"type": "log", "nice": False, "padding": 30}
    x = {
        "field": "ratio",
        "type": "quantitative",
        "scale": scale,
        "axis": {"values": [0.1, 1, 10, 100, 1000]},
    }
    title = "Times faster than the rival (dot), and the target (tick)"
    layers = [
        {
            "mark": "rule",
            "data": {"values": [{}]},
            "encoding": {"x": {"datum": 1, "type": "quantitative"}},
        },
        {
            "mark": {"type": "tick", "color": "#888", "thickness": 2},
            "encoding": base | {"x": x | {"field": "target", "title": title}},
        },
        {
            "mark": {"type": "circle", "size": 90, "color": "#0072b2", "opacity": 1},
            "encoding": base | {"x": x | {"title": title}},
        },
    ]
    spec = {"data": {"values": results}, "layer": layers, "width": 420, "background": "white"}
    Path(path).write_text(vl_convert.vegalite_to_svg(spec))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--chart")
    given = parser.parse_args()
    compileall.compile_dir(Path(ff.__file__).parent, quiet=1)
    print(
        machine(),
        "",
        "| Work | fourfold | scikit-learn | Rival | Ratio | Target |",
        "|---|--:|--:|---|--:|--:|",
        sep="\n",
    )
    results = []
    for name, (runners, target, against, tolerance) in ROWS.items():
        if given.words and not any(word in name for word in given.words):
            continue
        times = race(runners(), tolerance=tolerance)
        own = times.pop("fourfold")
        rival = against or min(times, key=times.get)
        ratio, theirs = (
            times[rival] / own,
            duration(times["scikit-learn"]) if "scikit-learn" in times else "",
        )
        cells = [
            name,
            duration(own),
            theirs,
            f"{rival} {duration(times[rival])}",
            f"{ratio:.3g}×" if ratio < 999 else f"{ratio:,.0f}×",
            f"{target:.3g}×",
        ]
        print(f"| {' | '.join(cells)}{'' if ratio >= target else ' **missed**'} |", flush=True)
        results.append({"work": name, "ratio": ratio, "target": target})
    print(
        f"\nEverything with intervals, 10M: {extra_memory():.1f}× the input's memory on top of it."
    )
    if given.chart:
        draw_chart(results, given.chart)


if __name__ == "__main__":
    main()
