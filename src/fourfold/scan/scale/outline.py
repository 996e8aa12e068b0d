"""Run the ordinary scan on the table of kinds.

A few entries stand in for each kind's rows, with the lowest and highest of their scores. So labels
are typed, rows left out, and the positive class and the scores' scale found, as for any rows.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fourfold.errors import InputError
from fourfold.scan.class_columns import as_spelt_in, column_classes
from fourfold.scan.coded import Coded
from fourfold.scan.costs import Costs
from fourfold.scan.dataset import Dataset
from fourfold.scan.encoding import encode
from fourfold.scan.gathering import Gathered, Numbers
from fourfold.scan.labels import Labels
from fourfold.scan.levels import Levels
from fourfold.scan.request import Request
from fourfold.scan.scale.reading import MISSING, Reading
from fourfold.scan.scale.roles import ModelRoles, Roles
from fourfold.scan.scale.source import keys_of
from fourfold.scan.scanning import dataset_of
from fourfold.scan.scores import TOLERANCE, RawScores
from fourfold.scan.sifting import Sieve
from fourfold.scan.sizing import NeedsRows
from fourfold.scan.weighting import weights_of
from fourfold.tally.arrays import Array
from fourfold.wording import quoted

MOST_GROUPS = 1000

# Some checks on labels hold back under this many rows.
_LEAST_ENTRIES = 10


@dataclass(frozen=True)
class Outline:
    #: With rows, mass and squares always among the columns.
    kinds: pl.DataFrame
    #: Of the stand-in entries that are judged, and the kind of each.
    data: Dataset
    kind: Array
    #: How the rows are to be read, by what the kinds show.
    reading: Reading

    @classmethod
    def of(cls, kinds: pl.DataFrame, reading: Reading, request: Request) -> "Outline":
        roles = reading.roles
        _check_weights(kinds, roles)
        kinds = with_weights(kinds.sort(keys_of(kinds), nulls_last=True))
        rows = np.maximum(kinds["rows"].to_numpy(), 1)
        copies = np.minimum(rows, max(2, -(-_LEAST_ENTRIES // len(kinds))))
        kind = np.repeat(np.arange(len(kinds)), copies)
        is_last = np.append(kind[1:] != kind[:-1], True)
        count = np.where(is_last, kinds["rows"].to_numpy()[kind] - copies[kind] + 1, 1)
        weight = None
        if roles.weight is not None:
            weight = Numbers(roles.weight, (kinds["mass"].to_numpy() / rows)[kind])

        def coded(column: str) -> Coded:
            return encode(kinds[roles.key(column)].gather(kind), column)

        columns = Gathered(coded(roles.truth), by={c: kinds[roles.key(c)][kind] for c in roles.by})
        for place, model in enumerate(roles.models):
            if model.predicted is not None:
                columns.predicted[model.answers.name] = coded(model.predicted)
            if model.parts:
                values = _stand_ins(kinds, place, len(model.parts), kind, is_last)
                columns.scores[model.answers.name] = _scores(model, values, columns.truth, request)
        sieve = Sieve(columns, weights_of(weight, Numbers(roles.count or "rows", count)))
        data = dataset_of(request, sieve, Costs.of(request))
        _refuse_what_needs_rows(data, roles)
        settled = _settled(reading, data, columns, kinds)
        return cls(kinds, data, kind if data.kept is None else kind[data.kept], settled)

    def level_of(self, levels: Levels) -> dict[str | None, float]:
        """The level of each value in a column of --by."""
        labels = self.kinds[self.reading.roles.key(levels.column)].gather(self.kind)
        return dict(zip(labels, levels.codes.tolist(), strict=True))


def with_weights(table: pl.DataFrame) -> pl.DataFrame:
    """A pass leaves out the sums that only repeat the number of lines."""
    table = table.with_columns(rows=pl.col("rows" if "rows" in table else "lines").cast(pl.Int64))
    return table if "mass" in table else table.with_columns(mass="rows", squares="rows")


def _check_weights(kinds: pl.DataFrame, roles: Roles) -> None:
    for role, column, kind in (("weight", roles.weight, "finite"), ("count", roles.count, "whole")):
        if column is not None and (bad := kinds.filter(pl.col(f"bad_{role}") > 0)["lines"].sum()):
            raise InputError(
                f"Column {quoted(column)} is empty or unusable in {bad:,.0f} of its rows. "
                f"A {role} must be a {kind} number of 0 or more."
            )
    if roles.count is not None and kinds["rows"].sum() >= 2**53:
        raise InputError(f"The counts in {quoted(roles.count)} add up to over 2⁵³, the limit.")


def _stand_ins(kinds: pl.DataFrame, model: int, width: int, kind: Array, is_last: Array) -> Array:
    """Scores of shape (entries, width) with the same range, and the same range of row sums."""

    def ends(name: str) -> tuple[Array, Array]:
        low, high = (kinds[f"{end}{name}{model}"].to_numpy()[kind] for end in ("lowest", "highest"))
        return low, high

    low, high = ends("" if width == 1 else "_sum")
    values = np.repeat(np.where(is_last, high, low)[:, None] / width, width, axis=1)
    if width > 1:
        low, high = ends("_any")
        is_outside = (low < -TOLERANCE) | (high > 1 + TOLERANCE)
        values[is_outside], values[is_outside, 0] = high[is_outside, None], low[is_outside]
    values[kinds[f"gap{model}"].to_numpy()[kind] > 0] = np.nan
    return values


def _scores(model: ModelRoles, values: Array, truth: Coded, request: Request) -> RawScores:
    values = values.astype(np.float32) if model.is_float32 else values
    if model.named is None:
        return RawScores.of(model.shown, values, column_classes(model.answers, request))
    names = as_spelt_in(Labels.of(truth).texts, model.named)
    return RawScores.of_columns(model.shown, list(values.T), names)


def _refuse_what_needs_rows(data: Dataset, roles: Roles) -> None:
    for grouping in data.groupings:
        levels = grouping.levels
        if levels.is_binned or len(levels.names) > MOST_GROUPS:
            kind = "in quantile bins" if levels.is_binned else f"with over {MOST_GROUPS:,} groups"
            raise NeedsRows(f"--by {quoted(levels.column)}, {kind},")
    for model in roles.models:
        prediction = data.models[model.answers.name].prediction
        is_priced = data.truth.prices is not None and model.predicted is None
        if is_priced and prediction.has_class_scores and prediction.has_probabilities:
            raise NeedsRows("Giving each row the class of least expected cost")


def _settled(reading: Reading, data: Dataset, columns: Gathered, kinds: pl.DataFrame) -> Reading:
    classes, positive, roles = data.classes, data.truth.positive, reading.roles
    predictions = [data.models[model.answers.name].prediction for model in roles.models]

    def ranked(model: ModelRoles, has_one_score: bool) -> tuple[int, ...]:
        if len(model.parts) < 2:
            return (0,) if model.parts else ()
        codes = [classes.code(label) for label in columns.scores[model.answers.name].labels or ()]
        return tuple(map(codes.index, [positive] if has_one_score else range(len(classes))))

    is_one = [prediction.has_one_score for prediction in predictions]

    def code(label: str | None) -> int:
        if classes.spelling.key(label) is None:
            return MISSING
        return int(classes.code(label) == positive) if any(is_one) else classes.code(label) or 0

    seen = [label for column in roles.judged for label in kinds[roles.key(column)].unique()]
    return replace(
        reading,
        ranked=tuple(map(ranked, roles.models, is_one)),
        codes={label: code(label) for label in [None, *classes.names, *seen]},
        odds_factor=predictions[0].odds_factor,
    )
