"""One model's tallies, where values come from counted sums and cells, and not from its entries."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fourfold.caching import cached_property
from fourfold.scan.scale.contests import CONFIDENCE, Subject
from fourfold.scan.scale.origin import Origin
from fourfold.scan.sizing import NeedsRows
from fourfold.tally.arrays import Array, in_precision_of
from fourfold.tally.bins import Bins
from fourfold.tally.cells import Cells
from fourfold.tally.confusion import Confusion
from fourfold.tally.losses import Loss
from fourfold.tally.moments import Moments
from fourfold.tally.rows import Prediction, Truth
from fourfold.tally.steps import Staircase
from fourfold.tally.sweep import Sweep
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import Weights


@dataclass(frozen=True)
class Sums:
    """Where to find what was counted for one model, over all rows or in one group."""

    origin: Origin
    kinds: pl.DataFrame
    model: int
    #: For each class, what its weights are multiplied by.
    factors: Array


class GridTallies(Tallies):
    def __init__(
        self, truth: Truth, prediction: Prediction, sums: Sums, kind: Array, calls: Array | None
    ) -> None:
        super().__init__(truth, prediction)
        self.sums, self._kind, self._calls = sums, kind, calls
        self.can_balance = sums.origin.source is not None

    def __getitem__(self, index: Array) -> "GridTallies":
        sums = replace(self.sums, origin=self.sums.origin.within(index))
        calls = None if self._calls is None else self._calls[index]
        return GridTallies(
            self.truth[index], self.prediction[index], sums, self._kind[index], calls
        )

    @cached_property
    def _labels(self) -> Array:
        labels = self._calls if self.prediction.labels is None else self.prediction.labels
        assert labels is not None
        return labels

    def _weighed(self, cells: Cells) -> Cells:
        if not self.truth.shares_are_known:
            return cells
        factor = self.sums.factors[self._sides, None]
        sums = dict(cells.sums, promised=cells.sums["promised"] * factor)
        return replace(cells, sums=sums).weighing(
            sums["mass"] * factor, sums["squares"] * factor**2
        )

    @property
    def _sides(self) -> list[int]:
        """The classes on the two sides of a lone score."""
        return [0, 1] if self.truth.positive else [1, 0]

    def cells(self, code: int | None, *, balanced: bool = False) -> Cells:
        """As `contest`. The code may also be CONFIDENCE."""
        is_lone, sums = self.prediction.has_one_score, self.sums

        def make() -> Cells:
            if code is None and is_lone:
                raise NeedsRows("The micro average of a ranking by one score")
            if code is None:
                return Cells.pooled([self.cells(each) for each in range(self.truth.classes)])
            if is_lone and code != self.truth.positive:
                return self._lone.mirrored()
            return self._weighed(sums.origin.cells(sums.model, 0 if is_lone else code))

        cells = self._once(("cells", code), make)
        if balanced:
            return cells.weighing(cells.sums["balanced"], cells.sums["balanced_squares"])
        return cells

    @property
    def _lone(self) -> Cells:
        return self.cells(self.truth.positive)

    def rankings(self) -> list[tuple[Cells, bool]]:
        """Every ranking that a metric is read from, and whether it is only for an AUC."""
        if self.prediction.has_one_score:
            return [(self._lone, False)]
        codes = range(self.truth.classes)
        balanced = [(self.cells(c, balanced=True), True) for c in codes if self.can_balance]
        return [(self.cells(code), False) for code in (*codes, None)] + balanced

    @cached_property
    def error_bounds(self) -> dict[str, float]:
        bounds: dict[str, float] = {}
        for cells, is_for_auc in self.rankings():
            for name, bound in cells.error_bounds.items():
                if name == "roc_auc" or not is_for_auc:
                    bounds[name] = max(bound, bounds.get(name, 0))
        return bounds

    def staircase(self, code: int | None, *, balanced: bool = False) -> Staircase:
        if balanced:
            return Staircase(self.cells(code, balanced=True).ranking)
        return self._once(("staircase", code), lambda: Staircase(self.cells(code).ranking))

    def _unpriced_sweep(self, code: int) -> Sweep:
        return self.cells(code).sweep

    def scores_around(self, code: int, position: int) -> Array:
        cells = self.cells(code)
        return np.concatenate([cells.lowest[:position], cells.highest[position:]])

    def _split_at(self, cutoff: float) -> tuple[Cells, Array]:
        """Cells that have the cutoff alone in one of them or in none, and it in their precision."""
        cells, sums = self._lone, self.sums
        limit = in_precision_of(cells.highest, cutoff)
        if ((cells.lowest <= limit) & (limit < cells.highest)).any():
            cells = self._weighed(sums.origin.cut(sums.model, float(limit)))
        return cells, limit

    def confusion(self, cutoff: float | None) -> Confusion:
        if cutoff is None:
            return super().confusion(None)
        cells, limit = self._split_at(cutoff)
        flagged = int(np.count_nonzero(cells.lowest > limit))
        mass, squares = (
            np.stack([sums[:, flagged:].sum(axis=1), sums[:, :flagged].sum(axis=1)], axis=1)
            for sums in (cells.sums["mass"], cells.sums["squares"])
        )
        order = np.ix_(self._sides, self._sides)
        return Confusion.of_matrix(mass[order], squares[order])

    def rows_scored(self, score: float) -> int:
        cells, limit = self._split_at(score)
        return int(cells.sums["rows"][:, (cells.lowest == limit) & ~cells.is_mixed].sum())

    def certain_and_wrong(self) -> int:
        if self.prediction.has_class_scores:
            each = map(self.cells, range(self.truth.classes))
            return sum(int(cells.sums["rows"][1, cells.highest <= 0].sum()) for cells in each)
        cells = self._lone
        rows = cells.sums["rows"]
        return int(rows[1, cells.highest <= 0].sum() + rows[0, cells.lowest >= 1].sum())

    def implied_cutoffs(self) -> tuple[float, float]:
        assert self.prediction.scores is not None
        is_flagged, kinds = self._labels == self.truth.positive, self.sums.kinds
        low, high = (kinds[f"{end}{self.sums.model}"].to_numpy() for end in ("lowest", "highest"))
        nearest = np.where(is_flagged, low[self._kind], high[self._kind])
        ends = replace(self.prediction, scores=nearest.astype(self.prediction.scores.dtype))
        return Tallies(self.truth, ends).implied_cutoffs()

    def losses(self, loss: Loss, top_k: int) -> list[Moments]:
        def make() -> list[Moments]:
            present, first = np.unique(self._kind, return_index=True)
            kinds, codes = self.sums.kinds[present], self.truth.codes[first]
            name, factor = f"{loss}{self.sums.model}", self.sums.factors[codes].astype(np.float64)
            cross = f"{name}_first" if f"{name}_first" in kinds else name
            powers = (("mass", 1), (name, 1), ("squares", 2), (cross, 2), (f"{name}_second", 2))
            by_class = np.array(
                [np.bincount(codes, kinds[c].to_numpy() * factor**n, 2) for c, n in powers]
            )
            return [Moments(*sums) for sums in by_class.T.tolist()]

        return self._once((loss, top_k), make)

    def bins(self, count: int, code: int | None = None) -> Bins:
        if code is None:
            code = self.truth.positive if self.prediction.has_one_score else CONFIDENCE

        def make() -> Bins:
            cells = self.cells(code)
            chance = cells.highest
            chance = chance if code == CONFIDENCE else self.prediction.probability(chance)
            edges = (np.arange(1, count) / count).astype(chance.dtype)
            place = edges.searchsorted(chance, "right")
            sums = (cells.sums[name] for name in ("mass", "squares", "promised"))
            return Bins(*(np.array([np.bincount(place, s, count) for s in each]) for each in sums))

        return self._once(("bins", count, code), make)

    def by_level(self, column: str, levels: Array) -> tuple[Tallies, Array]:
        if self.truth.classes != 2:
            return self, levels
        code = 1 if self.truth.positive is None else self.truth.positive
        place = 0 if self.prediction.has_one_score else code
        table = self.sums.origin.table(Subject(self.sums.model, place, column))
        codes = np.array([1 - code, code], np.uint8)[table["side"].to_numpy().astype(np.intp)]
        factor = self.sums.factors[codes]
        mass, squares = table["mass"].to_numpy() * factor, table["squares"].to_numpy() * factor**2
        truth = Truth(codes, 2, code, Weights.from_squares(mass, squares))
        scores = Prediction(scores=table["highest"].to_numpy())
        return Tallies(truth, scores), table["level"].to_numpy().astype(np.intp)
