"""How often fourfold's decisions are wrong, by simulation.

python benchmarks/decisions.py [--runs 400] [winners] [cutoffs] [segments]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist

import numpy as np
import polars as pl
from populations import probability, rivals, separation, two_classes
from scipy import stats

import fourfold as ff

ROWS = 1000
COST = {"fn": 5, "fp": 1}
TESTS = {
    "DeLong (roc_auc)": {"goal": "roc_auc"},
    "McNemar (accuracy)": {"goal": "accuracy"},
    "McNemar (recall)": {"goal": "recall"},
    "per-row losses (log_loss)": {"goal": "log_loss"},
    "per-row losses (brier)": {"goal": "brier"},
    "influence (average_precision)": {"goal": "average_precision"},
    "influence (ks)": {"goal": "ks"},
    "joint cells (f1)": {"goal": "f1"},
    "joint cells (mcc)": {"goal": "mcc"},
    "resample (ece)": {"goal": "ece"},
    "chosen cutoff (f1)": {"goal": "f1", "cutoff": "best"},
    "chosen cutoff (cost)": {"cost": COST},
    "chosen cutoff (recall>=0.9)": {"goal": "precision", "subject_to": "recall>=0.9"},
    "top 10% (recall)": {"goal": "recall", "top": "10%"},
    "oversampled (average_precision)": {"goal": "average_precision", "prevalence": 0.005},
    "oversampled (f1)": {"goal": "f1", "prevalence": 0.005},
}


def textbook_p(goal, truth, a, b):
    """Written from the definitions, without fourfold."""
    if goal == "roc_auc":
        placed = []
        for score in (a, b):
            wins = score[truth == 1][:, None] > score[truth == 0]
            placed.append((wins.mean(axis=1), wins.mean(axis=0)))
        gaps = [first - second for first, second in zip(*placed, strict=True)]
        se = sum(gap.var(ddof=1) / len(gap) for gap in gaps) ** 0.5
        return 2 * stats.norm.sf(abs(gaps[0].mean()) / se)
    if goal in ("accuracy", "recall"):
        rows = truth == 1 if goal == "recall" else slice(None)
        first, second = (((score > 0.5) == truth)[rows] for score in (a, b))
        return stats.binomtest(int((first & ~second).sum()), int((first != second).sum())).pvalue
    if goal in ("log_loss", "brier"):
        miss = [np.abs(truth - score) for score in (a, b)]
        return stats.ttest_rel(*(m**2 if goal == "brier" else -np.log(1 - m) for m in miss)).pvalue
    return np.nan


def winners(job):
    name, runs = job
    rng, options, counts = np.random.default_rng(1), TESTS[name], np.zeros(4)
    for _ in range(runs):
        for place, aucs in enumerate(([0.8] * 4, [0.8] * 2, [0.83, 0.8])):
            truth, scores = rivals(rng, ROWS, aucs)
            found = ff.compare(truth=truth, score=scores, **options)
            counts[place] += not found.tied and (place < 2 or found.best == "m0")
        goal = options["goal"] if len(options) == 1 and "goal" in options else None
        counts[3] += textbook_p(goal, truth, *scores.values()) < 0.05
    cells = [f"{share:9.1%}" for share in counts / runs]
    return f"{name:32}{''.join(cells[:3])}{cells[3] if counts[3] else ''}"


def cutoffs(job):
    """Is the figure that a chosen cutoff is sold with the one that it yields on new rows?"""
    rows, runs = job
    rng, distance, found = np.random.default_rng(2), separation(0.8), []
    for _ in range(runs):
        truth, score = two_classes(rng, rows, 0.3, 0.8)
        ev = ff.evaluate(truth=truth, score=score, cutoff="best")
        cut = (np.log(ev.cutoff / (1 - ev.cutoff) * 0.7 / 0.3) + distance**2 / 2) / distance
        true = NormalDist().cdf(cut) - NormalDist(distance).cdf(cut)
        crossed = ev.cross_fitted["youden"]
        found.append((true, ev["youden"].value, crossed.value, crossed.low <= true <= crossed.high))
    true, here, crossed, covered = np.mean(found, axis=0)
    return f"{rows:>8,}{true:10.3f}{here:10.3f}{crossed:14.3f}{covered:10.1%}"


def segment_table(rng, is_planted, has_hot_spot, rows=20_000):
    """Ten columns, three of which the model uses; and the planted rows."""
    table = {f"x{place}": rng.normal(size=rows) for place in range(5)}
    table |= {
        f"c{size}": rng.choice([f"v{k}" for k in range(size)], rows) for size in (2, 4, 5, 8, 20)
    }
    hot = (table["c8"] == "v0") & has_hot_spot
    log_odds = -2 + 1.2 * table["x0"] + 0.6 * table["x1"] + 0.5 * (table["c2"] == "v0") + 2 * hot
    log_odds += rng.normal(size=rows)
    table["p"] = probability(log_odds + 0.5, 1, 0.5)
    table["y"] = rng.random(rows) < table["p"]
    shapes = (
        table["c20"] == "v3",
        table["x2"] > 1.645,
        (table["c4"] == "v1") & (table["c5"] == "v2"),
    )
    planted = shapes[rng.integers(3)] & is_planted
    table["p"][planted] = rng.permutation(table["p"][planted])
    return pl.DataFrame(table), planted


def segments(job):
    is_planted, has_hot_spot, runs = job
    rng, hits = np.random.default_rng(3), 0
    for _ in range(runs):
        table, planted = segment_table(rng, is_planted, has_hot_spot)
        found = ff.evaluate(table, truth="y", score="p").weak_segments
        if found and is_planted:
            inside = planted[found[0].evaluation.row_table()["row"].to_numpy() - 1]
            hits += inside.sum() > 0.8 * max(len(inside), planted.sum())
        else:
            hits += bool(found)
    what = "planted segment ranked first" if is_planted else "nothing planted, any reported"
    return f"{what + (', beside a high base rate' if has_hot_spot else ''):58}{hits / runs:7.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["winners", "cutoffs", "segments"])
    parser.add_argument("--runs", type=int, default=400)
    given = parser.parse_args()
    runs = given.runs
    parts = {
        "winners": (
            f"{'Sole winner among':32}  4 equal  2 equal real gap textbook",
            winners,
            [(name, runs) for name in TESTS],
        ),
        "cutoffs": (
            "Youden's J at the best cutoff\n    rows  new rows      here  cross-fitted  coverage",
            cutoffs,
            [(rows, runs) for rows in (100, 300, 1000, 10_000)],
        ),
        "segments": (
            "Weak segments in 20,000 rows and 10 columns",
            segments,
            [(planted, hot, runs) for planted in (True, False) for hot in (False, True)],
        ),
    }
    with ProcessPoolExecutor() as pool:
        for heading, simulate, jobs in map(parts.get, given.parts):
            print("", heading, *pool.map(simulate, jobs), sep="\n", flush=True)


if __name__ == "__main__":
    main()
