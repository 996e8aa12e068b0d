"""Spread NumPy work over the cores that this process may use."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many values, starting a thread costs more than it saves.
WORTH_THREADS = 400_000
_WORTH_A_TURN = 20_000
MOST_THREADS = 8

_local = threading.local()


def thread_limit() -> int:
    """The cores allowed by CPU affinity and OMP_NUM_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return max(1, min(cores or 1, int(asked) if asked.isdigit() else MOST_THREADS, MOST_THREADS))


def spread(
    work: Callable[[Item], Result], items: Sequence[Item], values: int, each: int = WORTH_THREADS
) -> list[Result]:
    """`work` on each item, in order; on threads when the job touches enough `values`.

    Where `each` item has only few values the time goes to Python, and threads would only queue.
    """
    is_small = values < WORTH_THREADS or each < _WORTH_A_TURN or len(items) < 2
    if is_small or getattr(_local, "is_worker", False):
        return [work(item) for item in items]
    threads = min(thread_limit(), len(items))
    if threads == 1:
        return [work(item) for item in items]

    from concurrent.futures import ThreadPoolExecutor

    def work_through(part: int) -> list[Result]:
        _local.is_worker = True
        start, stop = (len(items) * edge // threads for edge in (part, part + 1))
        return [work(item) for item in items[start:stop]]

    # A pool for each call, because threads that outlive it would be dead after a fork.
    with ThreadPoolExecutor(threads) as pool:
        return [result for part in pool.map(work_through, range(threads)) for result in part]
