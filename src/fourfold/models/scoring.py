"""New rows in; the same rows out, with a score for each class and the predicted one."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.models.flagging import Asked, Scored, by_column, by_model
from fourfold.models.keywords import given_to
from fourfold.models.matching import as_table
from fourfold.models.opening import is_path, load_model
from fourfold.models.shortlist import shortlisted
from fourfold.options import Options
from fourfold.stats.cutoffs.rule import Capacity
from fourfold.tables import ReadOptions, write_table
from fourfold.tables.names import free_names
from fourfold.tables.natural import with_plain_numbers
from fourfold.wording import listed, quoted

_RANK = "Rank"
_SHARED = ("cutoff", "top", "positive", "trust_pickle", *(f.name for f in fields(ReadOptions)))
_BATCH_ROWS = 120_000


def score(data: Any, *, out: str | Path | None = None, **options: Any) -> pl.DataFrame:
    """Every row and column of `data`, in order and unchanged, plus `Score_<class>` and `Predicted`.

    It takes the keywords of `Scoring`, and `out` to write the rows too. Findings, such as
    categories that the model never saw, come as Python warnings.

    >>> score({"p": [0.9, 0.2]}, score="p", cutoff=0.3)["Predicted"].to_list()
    [1, 0]
    """
    scoring = Scoring(data, **options)
    rows = pl.concat(scoring.batches(), how="vertical_relaxed")
    if out is not None:
        scoring.write(out, [rows])
    for finding in scoring.findings:
        warnings.warn(finding.message, stacklevel=2)
    return rows


class Scoring:
    """`score` in flat memory: `write` a file, or go through `batches`. The counts and the
    findings are complete after either.

    The options are `cutoff`, `top`, `positive`, `trust_pickle` and those for reading a file.
    """

    def __init__(
        self,
        data: Any,
        *,
        model: Any = None,
        score: str | None = None,
        only_flagged: bool = False,
        rank: bool = False,
        **options: Unpack[Options],
    ) -> None:
        given = given_to(Scoring, options, _SHARED)
        if (model is None) == (score is None):
            raise InputError("Give either --model, a model's file, or --score, a column of scores.")
        self._asked = Asked.of(given.values, only_flagged=only_flagged, rank=rank)
        self.table = as_table(data, given.reading)
        self.inputs = [*self.table.paths, *([Path(model).expanduser()] if is_path(model) else [])]
        trusts = bool(options.get("trust_pickle"))
        self._predictor = None if model is None else load_model(model, trust_pickle=trusts)
        self._column = score

        self.findings: list[Finding] = []
        self.rows = self.flagged = 0
        #: The class that is flagged, and above which score; None where the likeliest class wins.
        self.positive: str | None = None
        self.cutoff: float | None = None

    def write(self, out: str | Path, batches: Iterable[pl.DataFrame] | None = None) -> int:
        """Returns the number of rows written. Pass `batches` if they are made already."""
        batches = self.batches() if batches is None else batches
        if str(out).lower().endswith(".xlsx") and self.table.is_text:
            batches = map(self._with_numbers, batches)
        return write_table(batches, out, self.inputs)

    def _with_numbers(self, batch: pl.DataFrame) -> pl.DataFrame:
        """A text file's numbers as numbers, so that a spreadsheet can add them up."""
        own, reader = set(self.table.columns), self.table.reader
        return pl.DataFrame([with_plain_numbers(c, reader) if c.name in own else c for c in batch])

    def batches(self) -> Iterator[pl.DataFrame]:
        self.findings, self.rows, self.flagged = [], 0, 0
        kept = self._kept_rows()
        yield from [self._ranked(kept)] if self._asked.ranks else (rows for rows, _ in kept)
        self.findings += [Finding("lines-set-aside", "note", note) for note in self.table.notes]

    def _kept_rows(self) -> Iterator[tuple[pl.DataFrame, Scored]]:
        """With their new columns, and beside them the answers on the whole batch."""
        top, names = self._asked.top, list[str]()
        for batch, part in self._in_one_pass() if top is None else self._in_two_passes(top):
            added = part.columns()
            names = names or self._free_names([column.name for column in added])
            self.positive, self.cutoff = part.positive, part.cutoff
            self.rows += batch.height
            self.flagged += 0 if part.flags is None else int(part.flags.sum())
            whole = batch.hstack([c.alias(name) for c, name in zip(added, names, strict=True)])
            yield whole.filter(pl.Series(part.flags)) if self._asked.filters else whole, part

    def _ranked(self, kept: Iterable[tuple[pl.DataFrame, Scored]]) -> pl.DataFrame:
        """Equal scores share a rank and keep their order. Rows without a score come last."""
        frames, scores = [], []
        for rows, part in kept:
            frames.append(rows)
            if rows.height:
                scores.append(part.ranked_by[part.flags if self._asked.filters else ...])
        every = pl.Series(np.concatenate(scores or [np.empty(0)]), nan_to_null=True)
        rank = every.rank("min", descending=True).alias(*self._free_names([_RANK]))
        rows = pl.concat(frames, how="vertical_relaxed").insert_column(0, rank)
        return rows.sort(pl.first(), nulls_last=True, maintain_order=True)

    def _in_one_pass(self) -> Iterator[tuple[pl.DataFrame, Scored]]:
        """Not with itertools.tee, which holds on to dozens of batches."""
        waiting = []

        def batches() -> Iterator[pl.DataFrame]:
            for batch in self.table.verbatim_batches(_BATCH_ROWS):
                waiting.append(batch)
                yield batch

        for part in self._scored(batches()):
            yield waiting.pop(), part

    def _in_two_passes(self, top: Capacity) -> Iterator[tuple[pl.DataFrame, Scored]]:
        scored = self._scored(self.table.verbatim_batches(_BATCH_ROWS))
        best = shortlisted(scored, top, self.findings)
        return zip(self.table.verbatim_batches(_BATCH_ROWS), best, strict=True)

    def _scored(self, batches: Iterable[pl.DataFrame]) -> Iterator[Scored]:
        if self._predictor is None:
            return by_column(self.table, str(self._column), batches, self._asked, self.findings)
        self.findings += self._predictor.notes
        outputs = self._predictor.outputs(self.table, batches, self.findings, None)
        return by_model(self._predictor, outputs, self._asked)

    def _free_names(self, wanted: list[str]) -> list[str]:
        names = free_names(wanted, self.table.columns)
        if moved := [quoted(name) for name, own in zip(names, wanted, strict=True) if name != own]:
            message = f"The table has columns of the usual names, so new ones are {listed(moved)}."
            self.findings.append(Finding("columns-renamed", "note", message))
        return names
