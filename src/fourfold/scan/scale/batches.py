"""Any table, read a batch at a time."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from operator import call
from typing import Any

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.coded import Coded
from fourfold.scan.encoding import encode
from fourfold.scan.labels import Labels
from fourfold.scan.scale.blocks import Block
from fourfold.scan.scale.contests import MOST_EXACT_CELLS, Contest
from fourfold.scan.scale.counters import (
    Counter,
    ExactCounter,
    GridCounter,
    KindCounter,
    TooManyScores,
    judged,
)
from fourfold.scan.scale.formulas import Facts
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.roles import Part, Roles, Shape
from fourfold.scan.scale.source import GLANCE_ROWS, Choice, Counted, Fetched, Source
from fourfold.scan.scores import RawScores, log_odds
from fourfold.scan.spelling import text_of
from fourfold.tables import Table, to_numbers
from fourfold.tally.arrays import Array, blocks
from fourfold.tally.threads import spread
from fourfold.wording import quoted

_BATCH_VALUES = 2_000_000
_LEAST_BATCH = 4096
_WORTH_A_BAR = 10_000_000
_BLOCK_ROWS = 1 << 17


class Batches(Source):
    manner = "in batches"

    def __init__(
        self, table: Table, *, most_exact: float = MOST_EXACT_CELLS, seed: int = 0
    ) -> None:
        self._table = table
        self._most_exact = most_exact
        self._seed = seed
        self._shapes: dict[str, Shape] = {}

    def shape(self, column: str) -> Shape:
        if column not in self._shapes:
            _, numbers = next(self._table.batches(numbers=[column], rows=1000))
            values = to_numbers(numbers[column], column)
            width = values.shape[1] if values.ndim == 2 else None
            self._shapes[column] = Shape(width, values.dtype == np.float32)
        return self._shapes[column]

    def labels_in(self, column: str) -> list[str]:
        each = (
            Labels.of(encode(read[column], column)) for read, _ in self._table.batches([column])
        )
        return sorted({text for labels in each for text in labels.texts})

    def glance(self, reading: Reading) -> tuple[pl.DataFrame, dict[Part, int]]:
        with closing(self._batches(reading.roles)) as batches:
            first = next(batches)[:GLANCE_ROWS]
        counter = KindCounter(reading)
        with np.errstate(all="ignore"):
            counter.add(_split(first))
        distinct = {part: len(np.unique(values)) for part, values in first.numbers.items()}
        return counter.table(), distinct

    def count(self, reading: Reading, contests: Sequence[Contest], *, kinds: bool) -> Counted:
        of_kinds = KindCounter(reading) if kinds else None
        of_cells: list[Counter] | None = [
            GridCounter(reading, each)
            if each.grid
            else ExactCounter(reading, each, self._most_exact)
            for each in contests
        ]

        # Once glibc has freed a block this large it keeps smaller ones, and does not hand each
        # temporary back to the system to fault it in again.
        np.empty(30_000_000, np.uint8)
        batches = self._watched(reading.roles)

        def upcoming() -> tuple[list[Block], list[Block]] | None:
            if (batch := next(batches, None)) is None:
                return None
            return _split(batch), _judged_blocks(batch, reading) if of_cells else []

        with closing(batches):
            ready = upcoming()
            while ready is not None and (of_kinds or of_cells):
                every, kept = ready
                jobs: list[Callable[[], Any]] = [partial(_add, c, kept) for c in of_cells or ()]
                jobs += [partial(_add, of_kinds, every)] if of_kinds else []
                # The next batch is read meanwhile, on the thread that has the lighter counting.
                size = sum(map(len, every)) * len(jobs)
                *have_room, ready = spread(call, [*jobs, upcoming], size)
                if not all(have_room):
                    of_cells = None
        try:
            cells = None if of_cells is None else [counter.table() for counter in of_cells]
        except TooManyScores:
            cells = None
        return Counted(of_kinds.table() if of_kinds else None, cells)

    def pick(self, reading: Reading, choice: Choice) -> pl.DataFrame:
        return pl.concat(self._chosen(reading, choice)).drop("place")

    def fetch(self, reading: Reading, choice: Choice, most: int) -> Fetched:
        def best(parts: list[pl.DataFrame]) -> pl.DataFrame:
            return pl.concat(parts).top_k(most, by=["rank", "place"], reverse=[False, True])

        held: list[pl.DataFrame] = []
        for rows in self._chosen(reading, choice):
            held.append(rows)
            if sum(map(len, held)) > 4 * most:
                held = [best(held)]
        found = best(held).sort("place")
        return Fetched(found, self._table, found["place"].to_numpy())

    def _chosen(self, reading: Reading, choice: Choice) -> Iterator[pl.DataFrame]:
        roles = reading.roles
        for batch in self._watched(roles):
            for block in _judged_blocks(batch, reading):
                with np.errstate(all="ignore"):
                    is_chosen, columns = choice(Facts(block, reading))
                index = np.flatnonzero(is_chosen)
                taken = block[index]
                yield pl.DataFrame(
                    {roles.key(column): taken.texts(column) for column in roles.labels}
                    | {name: values[index] for name, values in columns.items()}
                    | {"place": taken.places}
                )

    def _watched(self, roles: Roles) -> Generator[Block, None, None]:
        """With a progress bar, where someone is watching a long read."""
        rows = self._table.estimated_rows() if sys.stderr and sys.stderr.isatty() else 0
        if rows is not None and rows < _WORTH_A_BAR:
            yield from self._batches(roles)
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Counting rows", total=rows)
            for batch in self._batches(roles):
                yield batch
                bar.advance(task, len(batch))

    def _batches(self, roles: Roles) -> Generator[Block, None, None]:
        """None is empty, and there is at least one."""
        columns = list(dict.fromkeys(part.column for part in roles.numbers))
        size, start = (
            max(_LEAST_BATCH, _BATCH_VALUES // (len(roles.labels) + len(roles.numbers))),
            0,
        )
        for labels, numbers in self._table.batches(roles.labels, columns, size):
            coded = {name: _with_texts(encode(column, name)) for name, column in labels.items()}
            if rows := len(coded[roles.truth].codes):
                yield Block(
                    coded, self._parts(roles, numbers), range(start, start + rows), self._seed
                )
            start += rows
        if not start:
            raise InputError("There are no rows to evaluate.")

    def _parts(self, roles: Roles, numbers: dict[str, Any]) -> dict[Part, Array]:
        parts = {}
        for column, stored in numbers.items():
            values, (width, is_float32) = to_numbers(stored, column), self.shape(column)
            if values.shape[1:] != ((width,) if width else ()):
                raise InputError(f"The rows of {quoted(column)} differ in length.")
            if is_float32 and values.dtype != np.float32:
                raise InputError(
                    f"{quoted(column)} is float32 in some files only. Store all alike."
                )
            if values.dtype != np.float64 or width:
                values = RawScores.of(column, values, None).values.astype(np.float64, copy=False)
            for place, part in enumerate(np.atleast_2d(values)):
                parts[Part(column, place if width else None)] = part
        for model in roles.models:
            if model.has_class_logits:
                logits = np.stack([parts[part] for part in model.parts])
                odds = np.where(np.isnan(logits), np.nan, log_odds(logits))
                parts |= dict(zip(model.parts, odds, strict=True))
        return parts


def _add(counter: Counter, rows: list[Block]) -> bool:
    """False where the counter has no room for them."""
    # Rows that are left out may hold anything, and their sums are never read.
    with np.errstate(all="ignore"):
        try:
            counter.add(rows)
        except TooManyScores:
            return False
    return True


def _with_texts(coded: Coded) -> Coded:
    texts: list[str | None] = [None] * len(coded.values)
    for code in coded.used:
        texts[code] = text_of(coded.values[code])
    return Coded(coded.name, coded.codes, texts)


def _split(batch: Block) -> list[Block]:
    return [batch[part] for part in blocks(len(batch), _BLOCK_ROWS)]


def _judged_blocks(batch: Block, reading: Reading) -> list[Block]:
    with np.errstate(all="ignore"):
        return [kept for block in _split(batch) if len(kept := judged(block, reading))]
