"""New rows in; the same rows out, with a score for each class and the predicted one."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from fourfold.errors import InputError, listed, quoted
from fourfold.finding import Finding
from fourfold.models.flagging import Flagger, Scored, by_column, by_model
from fourfold.models.opening import is_path, load_model
from fourfold.models.predictor import as_table
from fourfold.models.shortlist import shortlisted
from fourfold.stats.cutoffs.rule import Capacity, parse_cutoff
from fourfold.tables import ReadOptions, write_table
from fourfold.tables.delimited import DelimitedTable
from fourfold.tables.table import distinct_names

# No leading zero, and no more digits than a spreadsheet keeps.
_PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,13})(\.[0-9]+)?$"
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
        write_table(rows, out, scoring.inputs)
    for finding in scoring.findings:
        warnings.warn(finding.message, stacklevel=2)
    return rows


class Scoring:
    """`score` in flat memory: `write` a file, or go through `batches`. The counts and the
    findings are complete after either.
    """

    def __init__(
        self,
        data: Any,
        *,
        model: Any = None,
        score: str | None = None,
        cutoff: float | str | None = None,
        top: float | str | None = None,
        only_flagged: bool = False,
        positive: Any = None,
        trust_pickle: bool = False,
        missing: str | Sequence[str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
    ) -> None:
        if (model is None) == (score is None):
            raise InputError("Give either --model, a model's file, or --score, a column of scores.")
        if cutoff is not None and top is not None:
            raise InputError("--cutoff fixes the cutoff, while --top chooses one. Give only one.")
        self._cutoff = parse_cutoff(cutoff)
        if cutoff is not None and self._cutoff is None:
            raise InputError(
                "The best cutoff needs the truth. Find it with train or evaluate, and give the "
                "number here."
            )
        self._capacity = None if top is None else Capacity.parse(top)
        self._filters = only_flagged or top is not None
        words = tuple(map(str, missing if isinstance(missing, list | tuple | set) else [missing]))
        reading = ReadOptions(sheet, encoding, delimiter, decimal, () if missing is None else words)
        self.table = as_table(data, reading)
        self.inputs = [*self.table.paths, *([Path(model).expanduser()] if is_path(model) else [])]
        self._predictor = None if model is None else load_model(model, trust_pickle=trust_pickle)
        self._column, self._positive = score, positive

        self.findings: list[Finding] = []
        self.rows = self.flagged = 0
        #: The class that is flagged, and above which score; None where the likeliest class wins.
        self.positive: str | None = None
        self.cutoff: float | None = None

    def write(self, out: str | Path) -> int:
        """Returns the number of rows written."""
        batches = self.batches()
        if str(out).lower().endswith(".xlsx") and isinstance(self.table, DelimitedTable):
            batches = map(self._with_numbers, batches)
        return write_table(batches, out, self.inputs)

    def _with_numbers(self, batch: pl.DataFrame) -> pl.DataFrame:
        """A text file's plain numbers as numbers, so that a spreadsheet can add them up."""
        plain = [
            column
            for column in batch.select(pl.selectors.string())
            if column.name in self.table.columns
            and column.alias("").str.contains(_PLAIN_NUMBER).all()
        ]
        return batch.with_columns(column.cast(pl.Float64) for column in plain)

    def batches(self) -> Iterator[pl.DataFrame]:
        self.findings, self.rows, self.flagged = [], 0, 0
        if self._capacity is None:
            pairs = self._in_one_pass()
        else:
            scored = self._scored(self.table.verbatim_batches(_BATCH_ROWS))
            best = shortlisted(scored, self._capacity, self.findings)
            pairs = zip(self.table.verbatim_batches(_BATCH_ROWS), best, strict=True)
        names: list[str] = []
        for batch, part in pairs:
            added = part.columns()
            names = names or self._free_names([column.name for column in added])
            self.positive, self.cutoff = part.positive, part.cutoff
            self.rows += batch.height
            self.flagged += 0 if part.flags is None else int(part.flags.sum())
            whole = batch.hstack([c.alias(name) for c, name in zip(added, names, strict=True)])
            yield whole.filter(pl.Series(part.flags)) if self._filters else whole
        self.findings += [Finding("lines-set-aside", "note", note) for note in self.table.notes]

    def _in_one_pass(self) -> Iterator[tuple[pl.DataFrame, Scored]]:
        """Not with itertools.tee, which holds on to dozens of batches."""
        waiting = []

        def batches() -> Iterator[pl.DataFrame]:
            for batch in self.table.verbatim_batches(_BATCH_ROWS):
                waiting.append(batch)
                yield batch

        for part in self._scored(batches()):
            yield waiting.pop(), part

    def _scored(self, batches: Iterable[pl.DataFrame]) -> Iterator[Scored]:
        ranks = self._capacity is not None
        flagger = Flagger(self._positive, self._cutoff, ranks, self._filters)
        if self._predictor is None:
            return by_column(self.table, str(self._column), batches, flagger, self.findings)
        self.findings += self._predictor.notes
        outputs = self._predictor.outputs(self.table, batches, self.findings, None)
        return by_model(self._predictor, outputs, flagger)

    def _free_names(self, wanted: list[str]) -> list[str]:
        names = distinct_names([*self.table.columns, *wanted])[-len(wanted) :]
        if moved := [quoted(name) for name, own in zip(names, wanted, strict=True) if name != own]:
            message = f"The table has columns of the usual names, so new ones are {listed(moved)}."
            self.findings.append(Finding("columns-renamed", "note", message))
        return names
