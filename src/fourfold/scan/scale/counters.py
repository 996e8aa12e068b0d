"""Group-by for blocks of rows, in memory that does not grow with their number."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import polars as pl

from fourfold.scan.scale.blocks import Block
from fourfold.scan.scale.contests import CELL_KEYS, MOST_EXACT_CELLS, Contest
from fourfold.scan.scale.formulas import Facts, joined_by
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.source import check_kinds, merged
from fourfold.tally.arrays import Array, run_starts

_WAYS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum, "sum": np.add}
_EMPTY = {"min": np.inf, "max": -np.inf, "sum": 0.0}


class Counter(Protocol):
    def add(self, blocks: Sequence[Block]) -> None: ...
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

    def add(self, blocks: Sequence[Block]) -> None:
        """The blocks are of one batch, and so code their labels alike."""
        roles, each = self._reading.roles, [self._of_block(block) for block in blocks]
        columns: dict[str, Array | pl.Series] = {
            name: np.concatenate([found[name] for found in each]) for name in each[0]
        }
        for column in roles.labels:
            texts = pl.Series(blocks[0].labels[column].values, dtype=pl.String)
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
        count *= size
        combined = np.multiply(combined, size, dtype=np.min_scalar_type(count), casting="unsafe")
        np.add(combined, key, out=combined, casting="unsafe")
    return combined


def _cell_terms(contest: Contest, block: Block, reading: Reading) -> dict[str, Array]:
    terms = contest.terms(Facts(block, reading))
    score = terms.pop("score")
    return {"lowest": score, "highest": score, **terms}


class ExactCounter:
    def __init__(self, reading: Reading, contest: Contest, most: float = MOST_EXACT_CELLS) -> None:
        self._reading, self._contest, self._most = reading, contest, most
        self._pile = _Pile()

    def add(self, blocks: Sequence[Block]) -> None:
        if not blocks:
            return
        each = [pl.DataFrame(_cell_terms(self._contest, b, self._reading)) for b in blocks]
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
    """A slot for every possible cell. Memory is touched only as far as the keys reach."""

    def __init__(self, reading: Reading, contest: Contest) -> None:
        assert contest.grid is not None
        self._reading, self._contest = reading, contest
        self._first = contest.grid.span[0]
        self._per_key = 2 * contest.level_count
        self._names: list[str] = []
        self._slots = np.empty((0, 0))
        self._start = self._stop = 0

    def add(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            terms = _cell_terms(self._contest, block, self._reading)
            place = (terms.pop("key") - self._first) * self._per_key + terms.pop("side")
            if "level" in terms:
                place += 2 * terms.pop("level")
            slot = place.astype(np.intp)
            self._prepare(["lines", *terms], int(slot.min()), int(slot.max()) + 1)
            for column, name in zip(self._slots.T, self._names, strict=True):
                _WAYS[joined_by(name)].at(column, slot, terms.get(name, 1.0))

    def _prepare(self, names: list[str], start: int, stop: int) -> None:
        if not self._names:
            # A cell's sums lie together, so that a row misses the cache once and not for each.
            self._names, self._slots = names, np.empty((self._contest.most_cells, len(names)))
            self._start = self._stop = start
        if start < self._start or stop > self._stop:
            empty = [_EMPTY[joined_by(name)] for name in names]
            self._slots[start : self._start] = self._slots[self._stop : stop] = empty
            self._start, self._stop = min(start, self._start), max(stop, self._stop)

    def table(self) -> pl.DataFrame:
        if not self._names:
            return pl.DataFrame()
        slot = np.flatnonzero(self._slots[self._start : self._stop, 0]) + self._start
        sums = zip(self._names, self._slots.take(slot, axis=0).T, strict=True)
        self._slots = np.empty((0, 0))
        return pl.DataFrame({"level": slot % self._per_key // 2, "side": slot % 2, **dict(sums)})
