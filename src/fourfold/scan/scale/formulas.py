"""What each row adds to the table of kinds."""

from collections.abc import Iterable
from functools import reduce
from operator import add, and_, or_

from fourfold.caching import cached_property
from fourfold.scan.scale.reading import MISSING, Reading
from fourfold.scan.scale.roles import Part
from fourfold.scan.scale.rows import Rows, Values
from fourfold.tally.losses import CLIP

INFINITY = float("inf")


def total(terms: Iterable[Values]) -> Values:
    return reduce(add, terms)


def joined_by(name: str) -> str:
    """How a column of a pass's table combines over rows."""
    return "min" if name.startswith("lowest") else "max" if name.startswith("highest") else "sum"


class Facts:
    """Formulas over some rows. Models go by their place."""

    def __init__(self, rows: Rows, reading: Reading) -> None:
        self.rows = rows
        self.reading = reading
        self.roles = reading.roles

    def code(self, column: str) -> Values:
        return self.rows.lookup(column, self.reading.codes)

    @cached_property
    def own(self) -> Values:
        return self.code(self.roles.truth)

    @cached_property
    def weights(self) -> dict[str, Values]:
        """Those of rows, mass and squares that are not simply 1."""
        number, roles = self.rows.number, self.roles
        count = None if roles.count is None else number(Part(roles.count))
        found = {} if count is None else {"rows": count}
        if roles.weight is not None:
            weight = number(Part(roles.weight))
            mass = weight if count is None else weight * count
            found |= {"mass": mass, "squares": mass * weight}
        return found

    def weighed(self, values: Values, by: str = "mass") -> Values:
        factor = self.weights.get(by, self.weights.get("rows"))
        return values if factor is None else values * factor

    def parts(self, model: int) -> list[Values]:
        return [self.rows.number(part) for part in self.roles.models[model].parts]

    def scores(self, model: int) -> list[Values]:
        parts = self.roles.models[model].parts
        return [self.rows.number(parts[place]) for place in self.reading.ranked[model]]

    def gap(self, model: int) -> Values:
        return reduce(or_, map(self.rows.is_nan, self.parts(model)))

    def is_judged(self) -> Values:
        tests = [self.code(column) != MISSING for column in self.roles.judged]
        tests += [~self.gap(m) for m, model in enumerate(self.roles.models) if model.parts]
        return reduce(and_, [*tests, *([self.weighed(1) > 0] if self.weights else [])])

    def chance(self, model: int, score: Values) -> Values:
        """As `Prediction.probability`."""
        rows, odds = self.rows, self.reading.odds_factor
        if self.roles.models[model].answers.score_type == "logit":
            return rows.shared(1 / (1 + rows.exp(0 - rows.clip(score, -700, 700)) / odds))
        chance = rows.shared(rows.clip(score, 0, 1))
        return chance if odds == 1 else rows.shared(chance * odds / (chance * odds + (1 - chance)))

    def call(self, model: int) -> Values | None:
        """The code that the model's labels give, else its columns; None for a lone score."""
        rows, roles, scores = self.rows, self.roles.models[model], self.scores(model)
        if roles.predicted is not None:
            return self.code(roles.predicted)
        if len(scores) == 1 and len(roles.parts) == 2:
            return rows.one(scores[0] > self.parts(model)[1 - self.reading.ranked[model][0]])
        if len(scores) < 2:
            return None
        top = rows.shared(rows.largest(scores))
        from_end = [rows.one(s == top) * float(len(scores) - k) for k, s in enumerate(scores)]
        return rows.shared(len(scores) - rows.largest(from_end))

    def score_of(self, model: int, code: Values) -> Values:
        """Each row's score for the class with this code."""
        each = enumerate(self.scores(model))
        return self.rows.shared(
            self.rows.largest([self.rows.where(code == k, s, -INFINITY) for k, s in each])
        )

    def differs(self) -> Values | None:
        """Whether any two models' scores differ. Where few rows do, a sample must not miss them."""
        first, *others = [self.scores(m) for m, some in enumerate(self.reading.ranked) if some] or [
            []
        ]
        unequal = [a != b for other in others for a, b in zip(first, other, strict=False)]
        return reduce(or_, unequal) if unequal else None

    def keys(self) -> dict[str, Values]:
        """What tells kinds apart, beside their labels: small whole numbers, from 0."""
        rows, keys = self.rows, {}
        for role, column in (("weight", self.roles.weight), ("count", self.roles.count)):
            if column is not None:
                value = rows.number(Part(column))
                is_fine = (value >= 0) & (value < INFINITY)
                if role == "count":
                    is_fine = is_fine & (rows.floor(rows.clip(value, 0, 2.0**62)) >= value)
                keys[f"bad_{role}"] = rows.one(~is_fine)
        if self.weights:
            keys["weightless"] = rows.one(self.weighed(1) == 0)
        for m, model in enumerate(self.roles.models):
            if model.parts:
                keys[f"gap{m}"] = rows.one(self.gap(m))
            if len(scores := self.scores(m)) == 1:
                keys[f"flag{m}"] = rows.one(scores[0] > self.reading.cutoff(model))
            if model.predicted is None and (call := self.call(m)) is not None:
                keys[f"call{m}"] = call
        if (differs := self.differs()) is not None:
            keys["differs"] = rows.one(differs)
        return keys

    def sums(self) -> dict[str, Values]:
        sums = dict(self.weights)
        for m in range(len(self.roles.models)):
            # What tells a probability from any other score, and where labels meet the scores.
            ends = {"": self.scores(m)[0]} if len(self.reading.ranked[m]) == 1 else {}
            if len(parts := self.parts(m)) > 1:
                sums[f"lowest_any{m}"] = self.rows.smallest(parts)
                sums[f"highest_any{m}"] = self.rows.largest(parts)
                ends["_sum"] = self.rows.shared(total(parts))
            for name, values in ends.items():
                sums |= {f"lowest{name}{m}": values, f"highest{name}{m}": values}
            for name, loss in self._losses(m).items():
                sums[f"{name}{m}"] = self.weighed(loss)
                sums[f"{name}{m}_second"] = self.weighed(loss * loss, "squares")
                if "squares" in self.weights:
                    sums[f"{name}{m}_first"] = self.weighed(loss, "squares")
        return sums

    def _losses(self, model: int) -> dict[str, Values]:
        """As in `tally.losses`, whose rows are at hand while these may be on a cluster."""
        rows, scores, losses = self.rows, self.scores(model), {}
        if len(scores) == 1:
            chance = self.chance(model, scores[0])
            miss, given = chance - self.own, rows.abs(chance - (1 - self.own))
            losses["squared_error"] = miss * miss
        elif scores:
            own = self.score_of(model, self.own)
            given = self.chance(model, own)
            misses = [self.chance(model, s) - rows.one(self.own == k) for k, s in enumerate(scores)]
            losses["squared_error"] = total(m * m for m in misses) / (2 if len(scores) == 2 else 1)
            ahead = total(rows.one(score > own) * 1.0 for score in scores)
            level = total(rows.one(score == own) * 1.0 for score in scores)
            losses["in_top_k"] = rows.clip((self.reading.needs.top_k - ahead) / level, 0, 1)
        else:
            return {}
        losses["surprise"] = 0 - rows.log(rows.clip(given, CLIP, 1 - CLIP))
        return {name: rows.shared(loss) for name, loss in losses.items()}
