"""Tallies of rows that pass by once and cannot be read again."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.dataset import Dataset
from fourfold.scan.request import Request
from fourfold.scan.scale.batches import Batches
from fourfold.scan.scale.blocks import Block
from fourfold.scan.scale.contests import CONFIDENCE, Contest, Subject
from fourfold.scan.scale.entries import counted_dataset
from fourfold.scan.scale.formulas import Facts
from fourfold.scan.scale.origin import Origin
from fourfold.scan.scale.outline import Outline
from fourfold.scan.scale.passes import first_guess, with_doubts
from fourfold.scan.scale.planning import grid_for, subjects_of
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.sampling import draw, thinned
from fourfold.scan.scale.source import keys_of, merged
from fourfold.scan.sizing import Needs
from fourfold.tally.arrays import Array, run_starts

_MOST_CELLS, _MOST_OF_ONE = 4_000_000, 800_000
# Scores are apart at this power of two, and on a grid of that fineness below it.
_EXACT = 51


@dataclass(frozen=True)
class Running:
    """The grid is the finest that the cells allow. Its levels nest, so order cannot matter."""

    reading: Reading
    kinds: pl.DataFrame
    cells: dict[Subject, pl.DataFrame]
    powers: dict[Subject, int]
    sample: pl.DataFrame | None

    @classmethod
    def of(cls, request: Request, needs: Needs, seed: int) -> "Running":
        assert request.table is not None
        source = Batches(request.table, most_exact=np.inf, seed=seed)
        reading = first_guess(source, request, needs)[0]
        kinds = source.count(reading, [], kinds=True).kinds
        assert kinds is not None
        outline = None
        try:
            outline = Outline.of(kinds, reading, request)
        except InputError:
            # One class alone may say too little about a lone score, and later rows tell more.
            if len(reading.roles.models[0].parts) > 1 and not kinds["gap0"].all():
                raise
        if outline and not outline.reading.bears_out(reading, reading.stamped(kinds)):
            kinds = source.count(outline.reading, [], kinds=True).kinds
            assert kinds is not None
        reading = outline.reading if outline else reading

        contests = [Contest(subject, None) for subject in subjects_of(reading)]
        tables = (source.count(reading, contests, kinds=False).cells or []) if contests else []
        cells = {c.subject: t for c, t in zip(contests, tables, strict=True) if len(t)}
        keys, stamped = keys_of(kinds), reading.stamped(kinds)
        kinds = stamped.select(*keys, pl.selectors.ends_with("_code"), *kinds.columns[len(keys) :])
        sample = draw(source, outline) if outline and reading.needs_joint_rows else None
        return cls(reading, kinds, cells, dict.fromkeys(cells, _EXACT), sample)

    def __add__(self, other: "Running") -> "Running":
        if self.reading.ranked != other.reading.ranked:
            raise _misread()
        cells, powers = {}, {}
        subjects = dict.fromkeys([*self.cells, *other.cells])
        for subject in subjects:
            sides = [side for side in (self, other) if subject in side.cells]
            table = pl.concat([side.cells[subject] for side in sides], how="vertical_relaxed")
            finest = min(side.powers[subject] for side in sides)
            most = min(_MOST_OF_ONE, _MOST_CELLS // len(subjects))
            cells[subject], powers[subject] = self._joined(subject, table, finest, most)
        samples = [side.sample for side in (self, other) if side.sample is not None]
        sample = (
            thinned(pl.concat(samples, how="vertical_relaxed"), self.reading) if samples else None
        )
        return Running(self.reading, merged([self.kinds, other.kinds]), cells, powers, sample)

    def _joined(
        self, subject: Subject, table: pl.DataFrame, finest: int, most: int
    ) -> tuple[pl.DataFrame, int]:
        """On the finest grid that has at most that many cells."""
        table = table.sort("side", "lowest")
        scores, side = table["lowest"].to_numpy(), table["side"].to_numpy()

        def keys(power: int) -> Array:
            if power == _EXACT and subject.score != CONFIDENCE:
                return scores
            contest = Contest(subject, grid_for(self.reading, subject, 1 << power))
            facts = Facts(Block({}, {}, range(len(scores))), self.reading)
            with np.errstate(all="ignore"):
                return np.asarray(contest.key(facts, scores))

        def fits(power: int) -> bool:
            key = keys(power)
            return int(np.count_nonzero(run_starts(key) | run_starts(side))) <= most

        low, high = (finest, finest) if fits(finest) else (0, finest - 1)
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if fits(middle) else (low, middle - 1)
        return merged([table.with_columns(key=keys(low))]), low

    def dataset(self, request: Request) -> Dataset:
        kinds = self.kinds
        outline = Outline.of(kinds, self.reading, request)
        if not outline.reading.bears_out(self.reading, kinds):
            raise _misread()
        codes = pl.selectors.ends_with("_code")
        outline = replace(outline, kinds=outline.kinds.drop(codes))
        counted = {subject: (Contest(subject, None), t) for subject, t in self.cells.items()}
        origin = Origin(None, outline.reading, counted)
        return with_doubts(counted_dataset(outline, self.sample, origin))


def _misread() -> InputError:
    return InputError(
        "Later batches changed what the labels mean, and the earlier rows are gone. Say it at the "
        "start, with Accumulator(positive=..., classes=..., missing=...)."
    )
