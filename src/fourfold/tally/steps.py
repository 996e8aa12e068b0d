"""Where each positive score stands among the negatives, a cache-sized block at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import Array, run_starts
from fourfold.tally.ranking import Ranking
from fourfold.tally.sweep import Sweep
from fourfold.tally.threads import spread

Result = TypeVar("Result")

_BLOCK = 1 << 16
_WORTH_MERGING = 2000


@dataclass(frozen=True)
class _Ranks:
    """A block's positions, kept small because they last as long as the evaluation."""

    block: slice
    starts: Array | None  # which positives begin a run of ties; None where all differ
    below: Array  # the number of negatives below each distinct positive
    tied: Array  # which of those also occur among the negatives
    through: Array  # and for them, the number of negatives not above


class Steps:
    """The distinct positive scores of one block, rising: the steps of the ROC curve."""

    def __init__(self, ranking: Ranking, ranks: _Ranks) -> None:
        self._negative, self._positive = ranking.sides
        self._ranks = ranks
        self.positives = ranking.positive.mass
        self.negatives = ranking.negative.mass

        block = ranks.block
        if ranks.starts is None:
            self._edges = np.arange(block.start, block.stop + 1)
        else:
            self._edges = np.append(ranks.starts.nonzero()[0] + block.start, block.stop)
        from_edge = self._positive.mass_from(self._edges)
        #: Flagged mass with the cutoff just under the step, and just over it.
        self.tp, self.tp_above = from_edge[:-1], from_edge[1:]
        self.fp = self.fp_above = self._negative.mass_from(ranks.below)
        if len(ranks.tied):
            self.fp_above = self.fp.copy()
            self.fp_above[ranks.tied] = self._negative.mass_from(ranks.through)

    @property
    def height(self) -> Array:
        """The positive mass at each step."""
        return self.tp - self.tp_above

    def squares(self) -> tuple[Array, Array, Array]:
        """Squared weights of each step's positives, its tied negatives and the negatives under it.

        Those under a step reach down to the next one.
        """
        ranks, negative, positive = self._ranks, self._negative, self._positive
        from_step = above_step = negative.squares_from(ranks.below)
        if len(ranks.tied):
            above_step = from_step.copy()
            above_step[ranks.tied] = negative.squares_from(ranks.through)
        start = ranks.block.start
        floor = negative.values.searchsorted(positive.values[start - 1], "right") if start else 0
        under = np.append(negative.squares_from(np.array([floor])), above_step[:-1]) - from_step
        from_edge = positive.squares_from(self._edges)
        return from_edge[:-1] - from_edge[1:], from_step - above_step, under


class Staircase:
    """A ranking whose ranks are found once, for all the metrics that need them."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self._measured: dict[object, float] = {}

    @property
    def has_both_classes(self) -> bool:
        return bool(len(self.ranking.negative) and len(self.ranking.positive))

    @cached_property
    def outline(self) -> Sweep:
        """Fine enough for a variance, and small whatever the number of rows."""
        return self.ranking.outline(512)

    def measure(self, function: Callable[..., float], *arguments: float) -> float:
        """`function(self, *arguments)`, worked out once."""
        if (key := (function, arguments)) not in self._measured:
            self._measured[key] = function(self, *arguments)
        return self._measured[key]

    def map(self, work: Callable[[Steps], Result]) -> list[Result]:
        ranking = self.ranking
        return spread(lambda ranks: work(Steps(ranking, ranks)), self._ranks, len(ranking.positive))

    @cached_property
    def _ranks(self) -> list[_Ranks]:
        values = self.ranking.positive.values
        edges = [0, len(values)]
        if len(values) > _BLOCK:
            # A block ends where a run of ties does.
            edges = sorted({*edges, *values.searchsorted(values[::_BLOCK]).tolist()})
        return spread(self._rank, [slice(*pair) for pair in pairwise(edges)], len(values))

    def _rank(self, block: slice) -> _Ranks:
        negatives, scores = self.ranking.negative.values, self.ranking.positive.values[block]
        starts = run_starts(scores)
        all_differ = np.count_nonzero(starts) == len(scores)
        if not all_differ:
            scores = scores.compress(starts)

        first = negatives.searchsorted(scores[0])
        near = negatives[first : negatives.searchsorted(scores[-1], "right")]
        below = _count_below(near, scores)
        tied = (near.take(below, mode="clip") == scores).nonzero()[0] if len(near) else below[:0]
        through = near.searchsorted(scores[tied], "right")
        compact = np.int32 if len(negatives) < 2**31 else np.int64
        return _Ranks(
            block,
            None if all_differ else starts,
            np.add(below, first, dtype=compact),
            tied.astype(np.int32),
            np.add(through, first, dtype=compact),
        )


def _count_below(others: Array, scores: Array) -> Array:
    """How many `others` are lower than each score. Both rise."""
    if len(scores) < _WORTH_MERGING or len(others) > 2 * len(scores):
        return others.searchsorted(scores)
    # A stable sort merges the two runs in one pass, where a search starts anew for every score.
    order = np.concatenate([scores, others]).argsort(kind="stable")
    places = np.flatnonzero(order < len(scores))
    places -= np.arange(len(scores))
    return places
