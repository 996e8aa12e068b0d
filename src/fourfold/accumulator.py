"""Evaluate predictions that arrive batch by batch, or in several processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, Unpack
from zlib import crc32

import numpy as np
import polars as pl

from fourfold.api import evaluation_of
from fourfold.errors import InputError
from fourfold.options import Given, Options
from fourfold.results.evaluation import Evaluation
from fourfold.scan.coded import Coded
from fourfold.scan.gathering import gather
from fourfold.scan.naming import answers_of_one
from fourfold.scan.request import Answers, Request
from fourfold.scan.scale.passes import check_countable
from fourfold.scan.scale.running import Running
from fourfold.scan.scanning import scan
from fourfold.scan.sizing import NeedsRows
from fourfold.scan.spelling import text_of
from fourfold.scan.weighting import weights_of
from fourfold.tables import open_table
from fourfold.wording import counted, listed

#: Rows wait until they hold this many values. If they never do, the result is from the rows.
MOST_WAITING = 2_000_000

_NOT_TAKEN = (
    *("by", "segments", "prevalence", "truth_file", "on", "trust_pickle", "no_worse_than"),
    *("engine", "master", "max_memory", "weight", "count"),
)


class _Form(NamedTuple):
    """What all batches must have in common."""

    columns: tuple[tuple[str, str], ...]
    #: The class of each score column, where they are named.
    classes: tuple[str, ...] | None


class Accumulator:
    """Takes the options of `evaluate`, and its columns a batch at a time, in bounded memory.

    >>> seen = Accumulator()
    >>> seen.update(truth=[1, 1], score=[0.9, 0.4])
    >>> seen.update(truth=[0, 0], score=[0.6, 0.1])
    >>> seen.result()["roc_auc"].value
    0.75
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        self._given = Given(options)
        if refused := [f"{name}=" for name in _NOT_TAKEN if name in self._given.values]:
            raise InputError(
                f"An Accumulator does not take {listed(refused)}. Weights and counts go to "
                "update(); for groups, keep one Accumulator each."
            )
        with _without_rows():
            check_countable(self._given.request(None, None, []), options.get("score_type"))
        #: The number of rows passed so far, with those that will be left out.
        self.rows = 0
        self._form: _Form | None = None
        self._names = ("model", "score")
        self._waiting: list[pl.DataFrame] = []
        self._waiting_values = 0
        self._counted: Running | None = None

    def update(
        self,
        *,
        truth: Any,
        predicted: Any = None,
        score: Any = None,
        weight: Any = None,
        count: Any = None,
    ) -> None:
        """Add a batch: lists, arrays, series or CPU tensors. One that is refused adds nothing."""
        models = answers_of_one(predicted, score)
        if not models:
            raise InputError("Give score=, predicted= or both.")
        if all(
            hasattr(c, "__len__") and not len(c) for c in (truth, predicted, score) if c is not None
        ):
            return
        given = {"weight": weight, "count": count}
        numbers = {role: column for role, column in given.items() if column is not None}
        found = gather(self._given.request(None, truth, models), numbers)
        if any(np.any(column.values != 0) for column in found.numbers.values()):
            weights_of(found.numbers.get("weight"), found.numbers.get("count"))

        columns = {
            role: pl.Series(c.values.astype(np.float64)) for role, c in found.numbers.items()
        }
        columns["truth"] = _texts(found.truth)
        for labels in found.predicted.values():
            columns["predicted"] = _texts(labels)
        classes, names = None, (models[0].name, "score")
        for scores in found.scores.values():
            kind = np.promote_types(scores.values.dtype, np.float32)
            columns["score"] = pl.Series(np.ascontiguousarray(scores.values.T, kind))
            classes = tuple(scores.labels) if scores.labels and scores.is_named else None
            names = (models[0].name, "score" if scores.name in columns else scores.name)
        batch = pl.DataFrame(columns)
        form = _Form(tuple((name, str(kind)) for name, kind in batch.schema.items()), classes)
        width = sum(getattr(dtype, "size", 1) for dtype in batch.dtypes)
        self._take(form, names, [batch], len(batch), len(batch) * width)

    def __add__(self, other: "Accumulator") -> "Accumulator":
        """A new one with the rows of both."""
        if not isinstance(other, Accumulator):
            return NotImplemented
        if repr(sorted(self._given.values.items())) != repr(sorted(other._given.values.items())):
            raise InputError("These Accumulators have different options. Start them alike.")
        both = copy(self)
        both._waiting = list(self._waiting)
        if other._form is not None:
            both._take(other._form, other._names, other._waiting, other.rows, other._waiting_values)
        if other._counted is not None:
            both._counted = both._with(other._counted)
        return both

    def __radd__(self, other: object) -> "Accumulator":
        """So that `sum` works, which starts from 0."""
        return Accumulator(**self._given.values) + self if other == 0 else NotImplemented

    def result(self) -> Evaluation:
        """Of all rows so far. More can be added afterwards."""
        if not self.rows:
            raise InputError("There are no rows to evaluate. Call update() first.")
        if self._counted is None:
            data = scan(self._request(self._waiting))
        else:
            self._count(self._waiting)
            data = self._counted.dataset(self._request([]))
        return evaluation_of(replace(data, table=None), self._given)

    def __repr__(self) -> str:
        return f"<Accumulator of {counted(self.rows, 'row')}>"

    def _take(
        self,
        form: _Form,
        names: tuple[str, str],
        batches: list[pl.DataFrame],
        rows: int,
        values: int,
    ) -> None:
        if self._form is None:
            self._form, self._names = form, names
        elif form != self._form:
            raise InputError(
                f"The batches differ: one has {_described(self._form)}, another "
                f"{_described(form)}. Pass the same columns each time, with scores of one type."
            )
        if self._waiting_values + values >= MOST_WAITING:
            self._count([*self._waiting, *batches])
        else:
            self._waiting += batches
            self._waiting_values += values
            if len(self._waiting) > 1000:
                self._waiting = [pl.concat(self._waiting, rechunk=True)]
        self.rows += rows

    def _count(self, batches: list[pl.DataFrame]) -> None:
        if batches:
            # Shards must not all sample the same places, and a rerun must.
            seed = crc32(batches[0].head(100).hash_rows().to_numpy().tobytes())
            with _without_rows():
                running = Running.of(self._request(batches), self._given.needs, seed)
            self._counted = self._with(running)
        self._waiting, self._waiting_values = [], 0

    def _with(self, counted: Running) -> Running:
        return counted if self._counted is None else self._counted + counted

    def _request(self, batches: list[pl.DataFrame]) -> Request:
        assert self._form is not None
        model, score = self._names
        has = {name: score if name == "score" else name for name, _ in self._form.columns}
        table = (
            open_table(pl.concat(batches, rechunk=True).rename(has).to_dict()) if batches else None
        )
        kind = self._given.values.get("score_type")
        answers = Answers(model, has.get("predicted"), has.get("score"), self._form.classes, kind)
        request = self._given.request(table, "truth", [answers])
        return replace(request, weight=has.get("weight"), count=has.get("count"))


@contextmanager
def _without_rows() -> Iterator[None]:
    try:
        yield
    except NeedsRows as error:
        raise InputError(
            f"{error.what} needs all rows, and an Accumulator lets them go. Use evaluate."
        ) from None


def _texts(labels: Coded) -> pl.Series:
    return pl.Series([text_of(value) for value in labels.values], dtype=pl.String).gather(
        labels.codes
    )


def _described(form: _Form) -> str:
    return listed([f"{name} ({kind})" if name == "score" else name for name, kind in form.columns])
