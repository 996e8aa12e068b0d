"""Spread NumPy work over the cores that this process may use."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many values, waking a thread costs more than it saves.
WORTH_THREADS = 400_000
_WORTH_A_TURN = 20_000
MOST_THREADS = 8

_local = threading.local()


def thread_limit() -> int:
    """The cores allowed by CPU affinity and OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return max(1, min(len(_cores()), int(asked) if asked.isdigit() else MOST_THREADS, MOST_THREADS))


def spread(
    work: Callable[[Item], Result], items: Sequence[Item], values: int, each: int = WORTH_THREADS
) -> list[Result]:
    """`work` on each item, in order; on threads when the job touches enough `values`.

    Where `each` item has only few values the time goes to Python, and threads would only queue.
    """
    is_small = values < WORTH_THREADS or each < _WORTH_A_TURN or len(items) < 2
    if is_small or getattr(_local, "is_worker", False) or (threads := thread_limit()) == 1:
        return [work(item) for item in items]

    results: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    turns = count()

    def work_through() -> None:
        _local.is_worker, place = True, 0
        try:
            while not errors and (place := next(turns)) < len(items):
                results[place] = work(items[place])
        except BaseException as error:
            errors[place] = error
        finally:
            _local.is_worker = False

    # The caller works too, so that a core that is busy elsewhere delays nothing.
    helping = []
    with suppress(RuntimeError):  # no pool takes work once the main thread has ended
        for _ in range(min(threads, len(items)) - 1):
            helping.append(_pool(threads - 1, _cores()).submit(work_through))
    work_through()
    busy = [helper for helper in helping if not helper.cancel()]
    try:
        for helper in busy:
            helper.result()
    finally:
        for helper in busy:  # also after Ctrl-C, since the caller may close what they work on
            helper.result()
    if errors:
        raise errors[min(errors)]
    return results


def _cores() -> frozenset[int]:
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    return frozenset(range(os.cpu_count() or 1))


@lru_cache(maxsize=1)
def _pool(threads: int, cores: frozenset[int]) -> "Executor":
    """Kept, since each new thread would leave freed memory in another of glibc's arenas.

    Threads stay on the `cores` that they began with, so other cores get a new pool.
    """
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, "fourfold")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
