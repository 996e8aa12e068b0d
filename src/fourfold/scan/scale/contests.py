"""The rankings that a pass counts, and what each row adds to their cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fourfold.scan.scale.formulas import Facts
from fourfold.scan.scale.grid import Grid
from fourfold.scan.scale.rows import Values

#: In place of a class: the probability of the model's own label, and whether that is right.
CONFIDENCE = -1
CELL_KEYS = ("level", "side", "key")
#: With more cells than this, scores are not few enough to be kept apart.
MOST_EXACT_CELLS = 400_000


class Subject(NamedTuple):
    model: int
    #: The place among the model's ranked scores, or CONFIDENCE.
    score: int
    #: The column whose levels are counted apart.
    by: str | None = None


@dataclass(frozen=True)
class Contest:
    subject: Subject
    #: None keeps each distinct score apart.
    grid: Grid | None
    #: The level of each value of the `by` column.
    levels: Mapping[str | None, float] = field(default_factory=dict)
    #: For each level and class in turn, one over its mass. Only a full pass can tell.
    balance: tuple[float, ...] = ()

    @property
    def most_cells(self) -> int:
        if self.grid is None:
            return MOST_EXACT_CELLS
        first, last = self.grid.span
        return 2 * self.level_count * (last - first + 1)

    @property
    def level_count(self) -> int:
        return int(max(self.levels.values(), default=0)) + 1

    def key(self, facts: Facts, score: Values) -> Values:
        if self.grid is None:
            return score
        (model, place, _), reading = self.subject, facts.reading
        key = self.grid.key(facts.rows, score)
        is_logit = reading.roles.models[model].answers.score_type == "logit"
        if place != CONFIDENCE and (is_logit or reading.odds_factor != 1):
            # The calibration bins are then on another scale than the grid's marks.
            key = key + facts.rows.floor(facts.chance(model, score) * reading.needs.bins)
        return key

    def terms(self, facts: Facts) -> dict[str, Values]:
        """Each row's CELL_KEYS, its score, and what is summed. Of judged rows only."""
        rows, reading, (model, place, by) = facts.rows, facts.reading, self.subject
        if place == CONFIDENCE:
            call = facts.call(model)
            score = chance = facts.chance(model, facts.score_of(model, call))
            side = rows.one(call == facts.own)
        else:
            score = facts.scores(model)[place]
            chance = facts.chance(model, score)
            side = rows.one(facts.own == place) if reading.has_class_scores else facts.own

        key = self.key(facts, score)
        terms = {"side": side, "key": key, "score": score, "promised": facts.weighed(chance)}
        if by is not None:
            terms["level"] = rows.lookup(by, self.levels)
        if self.balance:
            classes = len(self.balance) // self.level_count
            share = rows.at(facts.own + terms.get("level", 0) * classes, self.balance)
            terms["balanced"] = facts.weighed(share)
            terms["balanced_squares"] = facts.weighed(share * share, "squares")
        return terms | facts.weights
