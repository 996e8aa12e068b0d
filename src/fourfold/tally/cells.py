"""Scores joined into stretches, and how much that can change a ranking metric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import Array
from fourfold.tally.ordering import ordered
from fourfold.tally.ranking import Ranking, Scores
from fourfold.tally.sweep import Sweep, running
from fourfold.tally.weights import Weights


@dataclass(frozen=True)
class Pooled(Weights):
    """Entries whose rows differ in weight, so that their squares do not follow from the count."""

    summed_squares: Array | None = None

    @classmethod
    def of(cls, mass: Array, rows: Array, squares: Array) -> Weights:
        return Weights(mass, mass) if mass.dtype.kind == "i" else cls(mass, rows, squares)

    @property
    def squares(self) -> Array:
        assert self.summed_squares is not None
        return self.summed_squares

    def __getitem__(self, index: Array | slice) -> "Pooled":
        assert self.count is not None
        return Pooled(self.mass[index], self.count[index], self.squares[index])


@dataclass(frozen=True)
class Cells:
    """Stretches that do not overlap, highest first. Sums have the shape (2, cells), as in a sweep.

    Each stands in a ranking as a tie at its highest score.
    """

    lowest: Array
    highest: Array
    #: rows, mass, squares and promised (Σ w·probability); perhaps more.
    sums: Mapping[str, Array]

    @classmethod
    def of(cls, lowest: Array, highest: Array, side: Array, sums: Mapping[str, Array]) -> "Cells":
        """From stretches of one side each, in any order. Those that overlap become one."""
        order, lowest = ordered(lowest)
        reach = np.maximum.accumulate(highest[order])
        starts = np.append(True, lowest[1:] > reach[:-1])
        count = int(np.count_nonzero(starts))
        slot = np.empty(len(order), np.intp)
        slot[order] = count - starts.cumsum()
        slot += side.astype(np.intp) * count
        joined = {
            name: np.bincount(slot, values, 2 * count).astype(values.dtype).reshape(2, -1)
            for name, values in sums.items()
        }
        return cls(lowest[starts][::-1], reach[np.append(starts[1:], True)][::-1], joined)

    @classmethod
    def pooled(cls, several: Sequence["Cells"]) -> "Cells":
        def doubled(ends: list[Array]) -> Array:
            return np.tile(np.concatenate(ends), 2)

        lowest = doubled([cells.lowest for cells in several])
        sums = {
            name: np.concatenate([cells.sums[name] for cells in several], axis=1).ravel()
            for name in ("rows", "mass", "squares")
        }
        side = np.arange(len(lowest)) >= len(lowest) // 2
        return cls.of(lowest, doubled([cells.highest for cells in several]), side, sums)

    def mirrored(self) -> "Cells":
        """For the other class of two."""
        sums = {name: values[::-1, ::-1] for name, values in self.sums.items()}
        return Cells(-self.highest[::-1], -self.lowest[::-1], sums)

    def weighing(self, mass: Array, squares: Array) -> "Cells":
        return replace(self, sums={**self.sums, "mass": mass, "squares": squares})

    @property
    def sweep(self) -> Sweep:
        return Sweep(self.highest, self.sums["mass"], self.sums["squares"], self.sums["rows"])

    @property
    def ranking(self) -> Ranking:
        def side(which: int) -> Scores:
            held = np.flatnonzero(self.sums["mass"][which])[::-1]
            mass, squares = (self.sums[name][which][held] for name in ("mass", "squares"))
            return Scores(self.highest[held], Weights.from_squares(mass, squares))

        return Ranking(side(0), side(1))

    @cached_property
    def is_mixed(self) -> Array:
        """Which cells hold several scores."""
        mixed: Array = self.lowest < self.highest
        return mixed

    @cached_property
    def doubt(self) -> Array:
        """How far each cell can move the AUC: its pairs count ½ each, and are worth 0 to 1."""
        negative, positive = (side / (side.sum() or 1) for side in self.sums["mass"])
        result: Array = negative * positive * self.is_mixed / 2
        return result

    @cached_property
    def error_bounds(self) -> dict[str, float]:
        """Whatever the order within each cell. Empty where nothing was joined."""
        if not self.is_mixed.any():
            return {}
        mass = self.sums["mass"]
        fp, tp = running(mass)
        if not (fp[-1] and tp[-1]):
            return {}
        auc, mixed = float(self.doubt.sum()), np.flatnonzero(self.is_mixed)
        # The curve is known at each cell's two corners, and stays in the box between them.
        tp_above, tp_through, fp_above, fp_through = (
            counts[at] for counts in (tp, fp) for at in (mixed, mixed + 1)
        )
        widest = max(
            (tp_through / tp[-1] - fp_above / fp[-1]).max(),
            (fp_through / fp[-1] - tp_above / tp[-1]).max(),
        )
        ks = max(0.0, float(widest - np.abs(tp / tp[-1] - fp / fp[-1]).max()))
        with np.errstate(invalid="ignore"):
            taken = tp_through / (tp_through + fp_through)
            most = tp_through / (tp_through + fp_above)
            least = np.where(fp_through > 0, tp_above / (tp_above + fp_through), 1)
        off = np.nan_to_num(np.maximum(most - taken, taken - least))
        precision = float((off * mass[1, mixed]).sum() / tp[-1])
        return {"roc_auc": auc, "gini": 2 * auc, "ks": ks, "average_precision": precision}
