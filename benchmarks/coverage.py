"""How often each kind of 95% interval holds the true value.

    python benchmarks/coverage.py [--runs 400] [--cells] [SETTING ...]

The true value of a cell of the grid is its value on a very large sample. Runs in which a metric
is undefined have no interval and are not counted.
"""

import argparse
import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from populations import many_classes, two_classes

import fourfold as ff

SIZES = (100, 1000)
TWO = list(product((0.5, 0.2, 0.05), (0.65, 0.8, 0.92, 0.99)))  # prevalence, AUC
TEN = list(product(("equal", "unequal"), (1.5, 2.5, 3.5)))  # accuracy about 50%, 80% and 95%
GRIDS = {
    "two classes": TWO,
    "uneven weights": TWO,
    "oversampled": TWO[4:],
    "weights by class": TWO[:4],
    "weights by answer": TWO[:4],
    "ten classes": TEN,
    "ten weighted classes": TEN[:3],
}

OF_TWO = """accuracy precision recall specificity f1 balanced_accuracy mcc kappa youden lr_plus
    lr_minus lift baseline_accuracy f1_macro cost_per_row roc_auc average_precision ks log_loss
    brier ece""".split()  # noqa: SIM905
OF_TEN = """accuracy recall[0] f1[0] balanced_accuracy mcc kappa baseline_accuracy precision_macro
    f1_macro f1_weighted f1_micro lift_macro roc_auc[0] roc_auc_macro roc_auc_weighted roc_auc_micro
    roc_auc_ovo average_precision_macro ks_macro top_k_accuracy log_loss brier ece
    """.split()  # noqa: SIM905


def evaluation(setting, cell, rng, rows):
    if setting.startswith("ten"):
        shares = np.ones(10) if cell[0] == "equal" else 0.75 ** np.arange(10)
        truth, scores = many_classes(rng, rows, shares / shares.sum(), cell[1])
        weight = 100 ** (truth / 9) if "weighted" in setting else None
        return ff.evaluate(truth=truth, score=scores, weight=weight)
    prevalence, auc = cell
    sampled = 0.5 if setting == "oversampled" else prevalence
    truth, score = two_classes(rng, rows, sampled, auc)
    options = {"cutoff": sampled, "cost": {"fn": 5, "fp": 1}}
    if setting == "uneven weights":
        options["weight"] = rng.lognormal(0, 0.7, rows) * (1 + truth)
    elif setting.startswith("weights by"):
        options["weight"] = np.where(truth if "class" in setting else score > sampled, 1, 20)
    elif setting == "oversampled":
        options["prevalence"] = prevalence
    return ff.evaluate(truth=truth, score=score, **options)


def simulate(job):
    setting, cell, runs = job
    names = OF_TEN if setting.startswith("ten") else OF_TWO
    rng = np.random.default_rng(0)
    population = evaluation(setting, cell, rng, 400_000 if names is OF_TEN else 3_000_000)
    true = {name: population[name].value for name in names}
    if setting not in ("uneven weights", "weights by class", "ten weighted classes"):
        true["ece"] = 0.0  # the scores are calibrated by construction
    covered = defaultdict(list)
    for rows, _ in product(SIZES, range(runs)):
        ev = evaluation(setting, cell, rng, rows)
        for name in names:
            if not math.isnan((found := ev[name]).value):
                covered[name, rows].append(found.low - 1e-12 <= true[name] <= found.high + 1e-12)
    return {key: np.mean(hits) for key, hits in covered.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", default=list(GRIDS))
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--cells", action="store_true", help="show every cell of the grid")
    given = parser.parse_args()
    for setting in given.settings:
        with ProcessPoolExecutor() as pool:
            cells = list(pool.map(simulate, [(setting, c, given.runs) for c in GRIDS[setting]]))
        print(f"\n{setting}: mean coverage in % (worst cell) at {SIZES[0]} and {SIZES[1]} rows")
        for name in OF_TEN if setting.startswith("ten") else OF_TWO:
            line = f"{name:24}"
            for rows in SIZES:
                shares = 100 * np.array(
                    [cell[name, rows] for cell in cells if (name, rows) in cell]
                )
                is_met = shares.mean() >= 92 if rows == 100 else 93 <= shares.mean() <= 97
                line += f"{shares.mean():7.1f} ({shares.min():3.0f}){' ' if is_met else '!'}"
                line += " ".join(f"{share:3.0f}" for share in shares) if given.cells else ""
            print(line)


if __name__ == "__main__":
    main()
