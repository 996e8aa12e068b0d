"""Passes as group-by queries. Only their results leave the engine."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import narwhals as nw
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.coded import MOST_CLASSES
from fourfold.scan.scale.contests import CELL_KEYS, MOST_EXACT_CELLS, Contest
from fourfold.scan.scale.engine_table import EngineTable
from fourfold.scan.scale.expressions import LUCK, Expressions, number_name
from fourfold.scan.scale.formulas import Facts, joined_by
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.roles import Part, Roles
from fourfold.scan.scale.source import (
    GLANCE_ROWS,
    MOST_KINDS,
    Choice,
    Counted,
    Fetched,
    Source,
    check_kinds,
    merged,
)
from fourfold.scan.sizing import NeedsRows
from fourfold.scan.spelling import text_of
from fourfold.tables.frames import PolarsTable

#: A query grows with each score column, and past this many its planning outlasts the work.
MOST_SCORES = 100

Frame = nw.LazyFrame[Any]


class Engine(EngineTable, Source):
    #: SQL for a number from 0 to 1 that is the same on every run.
    LUCK_SQL: str

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stored: dict[str, dict[str | None, set[Any]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A result can be pickled with its tallies; the engine's connection cannot."""
        return vars(self) | {"native": None, "cancel": None}

    @abstractmethod
    def stacked(self, native: Any, columns: Mapping[str, Sequence[str]]) -> Any:
        """Each row as several, in one scan: a new column takes each of its sources in turn."""

    def labels_in(self, column: str) -> list[str]:
        with self.failures():
            labels = self.select(self.native, [f"{self.label_sql(column)} AS label"])
            found = self.to_polars(labels.distinct().limit(MOST_CLASSES))
        return [text for text in map(text_of, found["label"]) if text is not None]

    def glance(self, reading: Reading) -> tuple[pl.DataFrame, dict[Part, int]]:
        roles = reading.roles
        if len(roles.numbers) > MOST_SCORES + 2:
            raise NeedsRows(f"On an engine, judging over {MOST_SCORES} score columns")
        if any(model.has_class_logits for model in roles.models):
            raise InputError(
                "DuckDB and Spark take one logit, or a probability for each class. Apply a "
                "softmax to the class logits first, or use --engine batches."
            )
        names = {m.parts[0]: number_name(roles, m.parts[0]) for m in roles.models if m.parts}
        distinct = {name: nw.col(name).n_unique() for name in names.values()}
        with self.failures():
            kinds = self._kinds(reading, self.head(self.native, GLANCE_ROWS), distinct)
        # Summed over the kinds, so that it errs on the side of many.
        counts = {m.parts: kinds[names[m.parts[0]]].sum() for m in roles.models if m.parts}
        return kinds.drop(distinct), {p: int(n) for parts, n in counts.items() for p in parts}

    def count(self, reading: Reading, contests: Sequence[Contest], *, kinds: bool) -> Counted:
        with self.failures():
            return Counted(
                self._kinds(reading, self.native, {}) if kinds else None,
                self._cells(reading, contests) if contests else [],
            )

    def pick(self, reading: Reading, choice: Choice) -> pl.DataFrame:
        roles = reading.roles
        with self.failures():
            frame, names = self._chosen(reading, choice, [f"{self.LUCK_SQL} AS {LUCK}"])
            wanted = frame.select(*map(roles.key, roles.labels), *names)
            return self._with_texts(self.to_polars(wanted.to_native()), roles)

    def fetch(self, reading: Reading, choice: Choice, most: int) -> Fetched:
        originals = [f"c{place}" for place in range(len(self.columns))]
        with self.failures():
            frame, names = self._chosen(reading, choice, originals)
            best = frame.select(*originals, *names).sort("rank", descending=True).head(most)
            found = self.to_polars(best.to_native())
        table = PolarsTable(self.under_own_names(found), self.reader, self.name, self.paths)
        return Fetched(found.select(names), table, None)

    def _rows(self, reading: Reading, native: Any, more: Sequence[str] = ()) -> tuple[Frame, Facts]:
        if native is None:
            raise InputError("The rows did not come along when this was pickled. Evaluate again.")
        roles = reading.roles
        columns = [f"{self.label_sql(column)} AS {roles.key(column)}" for column in roles.labels]
        columns += [f"{self.number_sql(p)} AS {number_name(roles, p)}" for p in roles.numbers]
        frame: Frame = nw.from_native(self.select(native, [*columns, *more]))
        return frame, Facts(Expressions(roles, self._stored), reading)

    def _judged(self, reading: Reading, more: Sequence[str] = ()) -> tuple[Frame, Facts]:
        frame, facts = self._rows(reading, self.native, more)
        is_judged = facts.is_judged()
        kept = _prepared(frame, facts).filter(is_judged).select(frame.columns)
        return kept, Facts(Expressions(reading.roles, self._stored), reading)

    def _chosen(
        self, reading: Reading, choice: Choice, more: Sequence[str]
    ) -> tuple[Frame, list[str]]:
        frame, facts = self._judged(reading, more)
        is_chosen, columns = choice(facts)
        return _prepared(frame, facts).filter(is_chosen).with_columns(**columns), list(columns)

    def _kinds(self, reading: Reading, native: Any, more: Mapping[str, nw.Expr]) -> pl.DataFrame:
        roles, (frame, facts) = reading.roles, self._rows(reading, native)
        keys, sums = facts.keys(), facts.sums()
        frame = _prepared(frame, facts)
        frame = frame.with_columns(**keys, **sums) if keys or sums else frame
        grouped = frame.group_by(*map(roles.key, roles.labels), *keys).agg(
            lines=nw.len(), **{name: _joined(name, name) for name in sums}, **more
        )
        kinds = self.to_polars(grouped.head(MOST_KINDS + 1).to_native())
        check_kinds(len(kinds), roles)
        if not len(kinds):
            raise InputError("There are no rows to evaluate.")
        return merged([self._with_texts(kinds, roles)])

    def _cells(self, reading: Reading, contests: Sequence[Contest]) -> list[pl.DataFrame] | None:
        frame, facts = self._judged(reading)
        each = [
            {"contest": nw.lit(place), "level": nw.lit(0)} | contest.terms(facts)
            for place, contest in enumerate(contests)
        ]
        names = list(dict.fromkeys(name for terms in each for name in terms))
        sources = {name: [f"{name}_{place}" for place in range(len(each))] for name in names}
        columns = {
            source: terms.get(name, nw.lit(0)).cast(nw.Float64)
            for name in names
            for source, terms in zip(sources[name], each, strict=True)
        }
        frame = _prepared(frame, facts).with_columns(**columns).select(*columns)
        if len(contests) > 1:
            frame = nw.from_native(self.stacked(frame.to_native(), sources))
        else:
            frame = frame.rename({source: name for name, (source,) in sources.items()})

        keys = ["contest", *CELL_KEYS]
        sums = {name: _joined(name, name) for name in names if name not in (*keys, "score")}
        ends = {name: _joined(name, "score") for name in ("lowest", "highest")}
        grouped = frame.group_by(keys).agg(lines=nw.len(), **ends, **sums)
        most = sum(contest.most_cells for contest in contests)
        if any(contest.grid is None for contest in contests):
            grouped = grouped.head(most + 1)
        cells = self.to_polars(grouped.to_native())
        parts = cells.partition_by("contest", as_dict=True)
        tables = [parts.get((place,), cells.clear()) for place in range(len(contests))]
        sizes = [len(t) for t, each in zip(tables, contests, strict=True) if each.grid is None]
        return None if sizes and (len(cells) > most or max(sizes) > MOST_EXACT_CELLS) else tables

    def _with_texts(self, table: pl.DataFrame, roles: Roles) -> pl.DataFrame:
        """Labels as text. How the engine stores each is kept, for later queries to ask by."""
        for column in roles.labels:
            cells, stored = table[roles.key(column)], self._stored.setdefault(column, {})
            values = cells.unique().drop_nulls()
            texts = [text_of(value) for value in values]
            for text, value in zip(texts, values, strict=True):
                stored.setdefault(text, set()).add(value)
            spelt = pl.Series(texts, dtype=pl.String)
            table = table.with_columns(
                cells.replace_strict(values, spelt, default=None, return_dtype=pl.String)
            )
        return table


def interruptible(query: Callable[[], Any], cancel: Callable[[], object]) -> Any:
    """On a thread, because after Ctrl-C both engines would first finish the query."""
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(query)
        try:
            return job.result()
        finally:
            while not job.done():
                cancel()
                wait([job], timeout=0.2)


def _prepared(frame: Frame, facts: Facts) -> Frame:
    assert isinstance(facts.rows, Expressions)
    return facts.rows.prepared(frame)


def _joined(name: str, source: str) -> nw.Expr:
    column = nw.col(source)
    return {"min": column.min, "max": column.max, "sum": column.sum}[joined_by(name)]()
