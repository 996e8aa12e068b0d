"""What a pass has to assume about the rows, since it cannot look ahead.

It is guessed from the first rows and checked against all of them. A wrong guess costs one pass.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from fourfold.scan.scale.roles import ModelRoles, Roles
from fourfold.scan.sizing import Needs
from fourfold.scan.spelling import text_of
from fourfold.tally.rows import NATURAL_CUTOFF

#: The code of a label that means missing.
MISSING = -1


@dataclass(frozen=True)
class Reading:
    roles: Roles
    needs: Needs
    #: For each model, the places among its parts that are ranked: one, or all in class order.
    ranked: tuple[tuple[int, ...], ...]
    #: By label: its class; or where one score is ranked, 1 for positive. Other labels are 0.
    codes: Mapping[str | None, int]
    odds_factor: float = 1.0

    @classmethod
    def blind(cls, roles: Roles, needs: Needs, positive: object) -> "Reading":
        """Before any row is seen."""
        ranked = tuple((0,) if len(model.parts) == 1 else () for model in roles.models)
        return cls(roles, needs, ranked, {text_of(positive): 1, None: MISSING})

    @property
    def has_class_scores(self) -> bool:
        return any(len(places) > 1 for places in self.ranked)

    @property
    def needs_joint_rows(self) -> bool:
        """Paired tests and averages over classes have to see scores side by side."""
        return self.has_class_scores or (len(self.ranked) > 1 and any(self.ranked))

    def cutoff(self, model: ModelRoles) -> float:
        """The given cutoff or the natural one, in the scores' own precision."""
        natural = NATURAL_CUTOFF["logit" if model.answers.score_type in _SIGNED else "probability"]
        return in_precision(model, natural if self.needs.cutoff is None else self.needs.cutoff)

    def stamped(self, kinds: pl.DataFrame) -> pl.DataFrame:
        """With the code that this reading gives each label, so that it can be checked later."""
        return kinds.with_columns(
            pl.col(key)
            .replace_strict(dict(self.codes), default=0, return_dtype=pl.Int32)
            .alias(f"{key}_code")
            for key in map(self.roles.key, self.roles.judged)
        )

    def bears_out(self, guess: "Reading", kinds: pl.DataFrame) -> bool:
        """Whether the pass that made these kinds by `guess` would have done the same by this."""
        if (self.ranked, self.odds_factor) != (guess.ranked, guess.odds_factor):
            return False
        codes = pl.selectors.ends_with("_code")
        return not any(self.ranked) or self.stamped(kinds).select(codes).equals(kinds.select(codes))


_SIGNED = ("logit", "margin")


def in_precision(model: ModelRoles, score: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.float32(score)) if model.is_float32 else score
