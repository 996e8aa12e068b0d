"""Time rivals side by side, and check that they agree."""

import gc
import platform
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np

from fourfold.tally.threads import thread_limit

PEERS = (
    "scikit-learn",
    "rapidstats",
    "polars-ds",
    "fast-stats",
    "scors",
    "pandas",
    "polars",
    "numpy",
)


def race(runners, seconds=1.5, least=3, tolerance=1e-9):
    """Each runner's best time. They take turns, so that a noisy moment hits all alike.

    Every runner starts from the raw input each time, and must give the first one's answer.
    """
    best, spent, turns = dict.fromkeys(runners, np.inf), dict.fromkeys(runners, 0.0), 0
    answers = {}
    while due := [n for n in runners if spent[n] < seconds or (turns < least and best[n] < 3)]:
        for name in due:
            # A call of microseconds is repeated, or the others' use of the cache would be timed.
            for _ in range(30 if best[name] < 1e-3 else 1):
                start = time.perf_counter()
                answers[name] = runners[name]()
                took = time.perf_counter() - start
                best[name], spent[name] = min(best[name], took), spent[name] + took
            if took > 0.1:
                gc.collect()
        turns += 1
    first, *others = answers
    for name in others:
        np.testing.assert_allclose(
            answers[name], answers[first], rtol=tolerance, atol=tolerance, err_msg=name
        )
    return best


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def machine():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    peers = ", ".join(f"{name} {version(name)}" for name in PEERS)
    processor = names[0] if names else platform.processor()
    return f"{processor}, {thread_limit()} cores, Python {platform.python_version()}; {peers}"
