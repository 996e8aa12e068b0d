"""The finest tally: checked, coded rows. An entry may stand for many equal rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fourfold.caching import cached_property
from fourfold.tally.arrays import Array, in_precision_of
from fourfold.tally.confusion import class_totals
from fourfold.tally.prices import Prices
from fourfold.tally.weights import Weights

#: What a score is. A margin has its cutoff at 0 but gives no probability; a rank has neither.
Scale = Literal["probability", "logit", "margin", "rank"]
NATURAL_CUTOFF: dict[Scale, float] = {"probability": 0.5, "logit": 0.0, "margin": 0.0}


@dataclass(frozen=True)
class Truth:
    """What all models of one evaluation share."""

    codes: Array
    classes: int
    positive: int | None = None
    weights: Weights | None = None
    prices: Prices | None = None
    # True where the class shares were given (--prevalence), so that they carry no sampling error.
    shares_are_known: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Array) -> "Truth":
        return replace(
            self,
            codes=self.codes[index],
            weights=self.weights and self.weights[index],
            prices=self.prices and self.prices[index],
        )

    def is_class(self, code: int) -> Array:
        if self.classes == 2 and code == 1:
            return self.codes.view(bool)
        result: Array = self.codes == code
        return result

    @property
    def rows(self) -> int:
        count = self.weights.count if self.weights else None
        return len(self) if count is None else round(float(count.sum()))

    def rows_in(self, chosen: Array) -> int:
        """How many rows the chosen entries stand for."""
        if self.weights is None or self.weights.count is None:
            return int(np.count_nonzero(chosen))
        return round(float(self.weights.count[chosen].sum()))

    @cached_property
    def _class_totals(self) -> Array:
        return class_totals(self.codes, self.weights, self.classes)

    @property
    def support(self) -> Array:
        """The mass of each class."""
        result: Array = self._class_totals[0]
        return result

    @property
    def support_squares(self) -> Array:
        result: Array = self._class_totals[1]
        return result

    @property
    def effective_support(self) -> Array:
        """For each class, how many equal rows would be as informative as its rows."""
        mass, squares = self._class_totals.astype(np.float64)
        result: Array = np.divide(mass**2, squares, out=np.zeros(self.classes), where=mass > 0)
        return result


@dataclass(frozen=True)
class Prediction:
    """One model's answers: labels, scores or both."""

    labels: Array | None = None
    # Shape (rows,) for the positive class of two, or (classes, rows).
    scores: Array | None = None
    scale: Scale = "rank"
    # The probability that the label is right, from a model that gives nothing more.
    confidence: Array | None = None
    # Multiplies the positive class's odds, to undo oversampling.
    odds_factor: float = 1.0

    def __getitem__(self, index: Array) -> "Prediction":
        labels, scores, confidence = (
            None if values is None else values.take(index, axis=-1)
            for values in (self.labels, self.scores, self.confidence)
        )
        return replace(self, labels=labels, scores=scores, confidence=confidence)

    @property
    def has_one_score(self) -> bool:
        return self.scores is not None and self.scores.ndim == 1

    @property
    def has_class_scores(self) -> bool:
        return self.scores is not None and self.scores.ndim == 2

    @property
    def has_probabilities(self) -> bool:
        return self.scores is not None and self.scale in ("probability", "logit")

    def flags(self, cutoff: float) -> Array:
        assert self.scores is not None
        result: Array = self.scores > in_precision_of(self.scores, cutoff)
        return result

    def probability(self, scores: Array) -> Array:
        """Scores as probabilities, in their own precision where they already are ones."""
        if self.scale == "logit":
            with np.errstate(over="ignore"):
                return 1 / (1 + np.exp(-scores.astype(np.float64)) / self.odds_factor)
        chance = scores.clip(0, 1)
        if self.odds_factor == 1:
            return chance
        chance = chance.astype(np.float64)
        corrected: Array = chance * self.odds_factor / (chance * self.odds_factor + (1 - chance))
        return corrected
