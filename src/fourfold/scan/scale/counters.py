"""Group-by for blocks of rows, in memory that does not grow with their number."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl

from fourfold.scan.scale.blocks import Block
from fourfold.scan.scale.contests import CELL_KEYS, MOST_EXACT_CELLS, Contest
from fourfold.scan.scale.formulas import Facts, joined_by
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.source import check_kinds, merged
from fourfold.tally.arrays import Array, run_starts
from fourfold.tally.confusion import pair_codes

_WAYS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum, "sum": np.add}


class Counter(Protocol):
    def add(self, batch: Sequence[Block]) -> None: ...
    def table(self) -> pl.DataFrame: ...


class TooManyScores(Exception):
    """They cannot all be kept apart."""


def judged(block: Block, reading: Reading) -> Block:
    is_judged = Facts(block, reading).is_judged()
    return block if is_judged.all() else block[np.flatnonzero(is_judged)]


class _Pile:
    """Tables with the same keys, merged once the new ones outweigh the old."""

    def __init__(self) -> None:
        self.tables: list[pl.DataFrame] = []
        self.settled = 0

    def add(self, table: pl.DataFrame) -> None:
        self.tables.append(table)
        if sum(map(len, self.tables)) > 2 * self.settled + 50_000 or len(self.tables) > 200:
            self.table()

    def table(self) -> pl.DataFrame:
        self.tables = [merged(self.tables)]
        self.settled = len(self.tables[0])
        return self.tables[0]


class KindCounter:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._pile = _Pile()

    def add(self, batch: Sequence[Block]) -> None:
        """The blocks of one batch code their labels alike."""
        roles, each = self._reading.roles, [self._of_block(block) for block in batch]
        columns: dict[str, Array | pl.Series] = {
            name: np.concatenate([found[name] for found in each]) for name in each[0]
        }
        for column in roles.labels:
            texts = pl.Series(batch[0].labels[column].values, dtype=pl.String)
            columns[roles.key(column)] = texts.gather(columns[roles.key(column)])
        self._pile.add(pl.DataFrame(columns))
        check_kinds(self._pile.settled, roles)

    def table(self) -> pl.DataFrame:
        return self._pile.table()

    def _of_block(self, block: Block) -> dict[str, Array]:
        roles = self._reading.roles
        keys = {roles.key(column): block.labels[column].codes for column in roles.labels}
        keys |= {name: _whole(key) for name, key in Facts(block, self._reading).keys().items()}
        # With each kind's rows side by side, a sum costs a fraction of a scattered one.
        kind = _combined(list(keys.values()))
        order = kind.argsort(kind="stable")
        starts = np.flatnonzero(run_starts(kind.take(order)))
        sums = Facts(block[order], self._reading).sums()
        return {
            **{name: key[order[starts]] for name, key in keys.items()},
            "lines": np.diff(starts, append=len(block)),
            **{name: _WAYS[joined_by(name)].reduceat(v, starts) for name, v in sums.items()},
        }


def _whole(key: Array) -> Array:
    return key.astype(np.uint32) if key.dtype.kind == "f" else key


def _combined(keys: Sequence[Array]) -> Array:
    """One number for each combination, in the narrowest type, which sorts fastest."""
    combined: Array = np.zeros(len(keys[0]), np.uint8)
    count = 1
    for key in keys:
        if (size := int(key.max()) + 1) == 1:
            continue
        if count * size >= 2**62:
            combined, count = np.unique(combined, return_inverse=True)[1], len(combined)
        combined, count = pair_codes(combined, key, count, size), count * size
    return combined


def _cell_terms(contest: Contest, block: Block, reading: Reading) -> dict[str, Array]:
    terms = contest.terms(Facts(block, reading))
    score = terms.pop("score")
    return {"lowest": score, "highest": score, **terms}


class ExactCounter:
    def __init__(self, reading: Reading, contest: Contest, most: float = MOST_EXACT_CELLS) -> None:
        self._reading, self._contest, self._most = reading, contest, most
        self._pile = _Pile()

    def add(self, batch: Sequence[Block]) -> None:
        if not batch:
            return
        each = [pl.DataFrame(_cell_terms(self._contest, b, self._reading)) for b in batch]
        rows = pl.concat(each, rechunk=True)
        level = pl.col("level") if "level" in rows else pl.lit(0).alias("level")
        keys = level.cast(pl.Int32), pl.col("side").cast(pl.Int8), "key"
        self._pile.add(
            rows.select(*keys, pl.lit(1, pl.Int64).alias("lines"), pl.exclude(CELL_KEYS))
        )
        if self._pile.settled > self._most:
            raise TooManyScores

    def table(self) -> pl.DataFrame:
        table = self._pile.table() if self._pile.tables else pl.DataFrame()
        if len(table) > self._most:
            raise TooManyScores
        return table


class GridCounter:
    """A slot for every possible cell. Memory is touched only as far as the keys reach.

    `ufunc.at` would do all of this, but no other thread can run meanwhile.
    """

    def __init__(self, reading: Reading, contest: Contest) -> None:
        assert contest.grid is not None
        self._reading, self._contest = reading, contest
        self._first = contest.grid.span[0]
        self._per_key = 2 * contest.level_count
        self._sums: dict[str, Array] = defaultdict(partial(np.zeros, contest.most_cells))
        # A cell's lowest and highest score lie together, so that a row misses the cache once.
        self._ends = np.empty((contest.most_cells, 2))
        self._reached = slice(0)

    def add(self, batch: Sequence[Block]) -> None:
        if not batch:
            return
        each = [self._placed(block) for block in batch]
        terms = {name: np.concatenate([found[name] for found in each]) for name in each[0]}
        slot, start = terms.pop("slot"), self._reached.start
        slot -= start
        for name, values in {"lines": None, **terms}.items():
            sums = np.bincount(slot, values)
            self._sums[name][start : start + len(sums)] += sums

    def _placed(self, block: Block) -> dict[str, Array]:
        """Each row's slot and what it adds. The cells' ends are moved out to its score."""
        terms = self._contest.terms(Facts(block, self._reading))
        place = (terms.pop("key") - self._first) * self._per_key + terms.pop("side")
        if "level" in terms:
            place += 2 * terms.pop("level")
        slot, score = place.astype(np.intp), terms.pop("score")
        self._reach(int(slot.min()), int(slot.max()) + 1)
        lowest, highest = self._ends.take(slot, axis=0, mode="clip").T
        outside = np.flatnonzero((score < lowest) | (score > highest))
        for way, ends in zip((np.minimum, np.maximum), self._ends.T, strict=True):
            way.at(ends, slot[outside], score[outside])
        return {"slot": slot, **terms}

    def _reach(self, start: int, stop: int) -> None:
        old = self._reached if self._reached.stop else slice(start, start)
        self._ends[start : old.start] = self._ends[old.stop : stop] = np.inf, -np.inf
        self._reached = slice(min(start, old.start), max(stop, old.stop))

    def table(self) -> pl.DataFrame:
        if not self._sums:
            return pl.DataFrame()
        slot = np.flatnonzero(self._sums["lines"][self._reached]) + self._reached.start
        columns = {name: self._sums.pop(name).take(slot) for name in list(self._sums)}
        lowest, highest = self._ends.take(slot, axis=0).T
        self._ends = np.empty((0, 2))
        keys = {"level": slot % self._per_key // 2, "side": slot % 2}
        return pl.DataFrame({**keys, **columns, "lowest": lowest, "highest": highest})
