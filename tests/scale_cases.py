"""Untidy tables for the tests of counted rows, and how their results are compared."""

import re

import numpy as np
import polars as pl
from oracles import class_sample, close, numbers_in, sample

ROWS = 1500
TRUTH, SCORE = 'real "class"', "p.fraud `*`"


def holed(values, share, hole, seed):
    gaps = np.random.default_rng(seed).random(len(values)) < share
    return [hole if gap else value for gap, value in zip(gaps, values, strict=True)]


def binary():
    rng = np.random.default_rng(1)
    truth, score = sample(ROWS, seed=1)
    words = np.array(["ok", "fraud"])
    other = (score + rng.normal(0, 0.15, ROWS)).clip(0, 1)
    return pl.DataFrame(
        {
            TRUTH: holed(holed(words[truth].tolist(), 0.02, None, 1), 0.01, " ", 2),
            SCORE: holed(holed(score.round(2).tolist(), 0.02, None, 3), 0.02, np.nan, 4),
            "y": truth,
            "^fine$": score,
            "other": other,
            "single": other.round(1).astype(np.float32),
            "logit": np.log(score / (1 - score)),
            "p_0": 1 - score,
            "p_1": score,
            "said": holed(np.where(other > 0.4, "1", "0").tolist(), 0.03, "NA", 5),
            "spelt": holed([str(value) for value in score.round(3)], 0.02, "n/a", 6),
            "w": holed(rng.gamma(2, size=ROWS).tolist(), 0.05, 0.0, 7),
            "n": rng.integers(0, 4, ROWS),
            "region": holed(rng.choice(["north", "south", "isles"], ROWS).tolist(), 0.1, None, 8),
            "fold": rng.integers(1, 4, ROWS),
        }
    )


def multiclass():
    rng = np.random.default_rng(2)
    truth, chances = class_sample(ROWS, 3, seed=2)
    rival = rng.dirichlet([1, 1, 1], ROWS) * 0.6 + chances * 0.4
    names = np.array(["red", "Very Blue", "green"])
    return pl.DataFrame(
        {
            "colour": holed(names[truth].tolist(), 0.02, None, 1),
            "said": names[rival.argmax(axis=1)],
            "code": truth,
            "vector": pl.Series(chances).arr.to_list(),
            "w": rng.gamma(2, size=ROWS),
            "fold": rng.integers(1, 3, ROWS),
            **{f"a_{name}": chances[:, k].round(2) for k, name in enumerate(names)},
            **{f"b_{name.replace(' ', '_')}": rival[:, k] for k, name in enumerate(names)},
            **{str(name): rival[:, k] * 3 for k, name in enumerate(names)},
        }
    )


def assert_agree(counted, held, but="error_bound"):
    """Leaf by leaf, but for the error bounds."""
    ours, theirs = (
        {
            path: leaf
            for path, leaf in numbers_in(r.to_dict()).items()
            if not re.search(f"error_bound|{but}", path)
        }
        for r in (counted, held)
    )
    assert ours.keys() == theirs.keys()
    for path, leaf in theirs.items():
        # These two take their noise from quantiles, which fall differently among pooled ties.
        is_rough = re.search(r"/(ks|average_precision)\w*/(low|high|se)$", path)
        wanted = close(leaf, 1e-3 if is_rough else 1e-7) if isinstance(leaf, float) else leaf
        assert ours[path] == wanted, path
