"""The dataset of rows that were counted and let go.

Its entries are the sampled rows, or stand-ins where a kind has none. Each kind's exact totals are
spread over its entries, so whatever follows from labels and decisions alone is exact.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fourfold.scan.dataset import Dataset
from fourfold.scan.groups import Grouping
from fourfold.scan.scale.gridded import GridTallies, Sums
from fourfold.scan.scale.origin import Origin
from fourfold.scan.scale.outline import Outline, with_weights
from fourfold.scan.scale.sampling import score_name
from fourfold.scan.scale.source import keys_of
from fourfold.tally.arrays import Array, run_starts
from fourfold.tally.cells import Pooled
from fourfold.tally.rows import Prediction
from fourfold.tally.tallies import Tallies
from fourfold.tally.weights import Weights


@dataclass(frozen=True)
class _Entries:
    #: For each entry: its kind, and an entry of the outline that is of this kind.
    kind: Array
    like: Array
    #: The sampled rows come first.
    sample: pl.DataFrame


def counted_dataset(outline: Outline, sample: pl.DataFrame | None, origin: Origin) -> Dataset:
    data, entries = outline.data, _entries(outline, sample)
    factors = class_factors(outline)
    truth = data.truth[entries.like]
    truth = replace(truth, weights=_weights(outline, entries, factors[truth.codes]))
    groupings = tuple(
        Grouping(replace(each.levels, codes=each.levels.codes[entries.like]))
        for each in data.groupings
    )
    levels = {
        each.levels.column: (outline.level_of(each.levels), own.levels.codes)
        for each, own in zip(data.groupings, groupings, strict=True)
    }
    origin = replace(origin, levels=levels)

    models: dict[str, Tallies] = {}
    for place, (name, tallies) in enumerate(data.models.items()):
        prediction, calls = _prediction(outline, entries, place, tallies.prediction[entries.like])
        sums = Sums(origin, outline.kinds, place, factors)
        has_scores = prediction.scores is not None
        models[name] = (
            GridTallies(truth, prediction, sums, entries.kind, calls)
            if has_scores
            else Tallies(truth, prediction)
        )
    return replace(data, truth=truth, models=models, kept=None, groupings=groupings, origin=origin)


def class_factors(outline: Outline) -> Array:
    """What --prevalence multiplies each class's weights by."""
    truth = outline.data.truth
    if not truth.shares_are_known:
        return np.ones(truth.classes, np.int64)
    kinds, first = np.unique(outline.kind, return_index=True)
    counted = np.bincount(
        truth.codes[first], outline.kinds["mass"].to_numpy()[kinds], truth.classes
    )
    factors: Array = truth.support / counted
    return factors


def _entries(outline: Outline, sample: pl.DataFrame | None) -> _Entries:
    if sample is None:
        return _Entries(outline.kind, np.arange(len(outline.kind)), pl.DataFrame())
    keys = keys_of(outline.kinds)
    numbered = outline.kinds.select(keys).with_row_index("kind")
    sample = sample.cast({key: numbered[key].dtype for key in keys}).with_columns(lines=1)
    sample = with_weights(sample.join(numbered, keys, nulls_equal=True))
    sample = sample.sort("kind", pl.selectors.starts_with("score"), "mass", "rows")
    sampled = sample["kind"].to_numpy().astype(np.intp)
    others = np.flatnonzero(~np.isin(outline.kind, sampled))
    like = np.append(outline.kind.searchsorted(sampled), others)
    return _Entries(outline.kind[like], like, sample)


def _weights(outline: Outline, entries: _Entries, factor: Array) -> Weights:
    kind, sample, stand_ins = entries.kind, entries.sample, outline.data.truth.weights
    assert stand_ins is not None
    assert stand_ins.count is not None
    of_others = stand_ins.count[entries.like[len(sample) :]]

    def own(name: str) -> Array:
        return np.append(sample[name].to_numpy(), of_others) if len(sample) else of_others

    def exact(name: str) -> Array:
        return outline.kinds[name].to_numpy()[kind]

    # Rounded as running totals, so that a kind's whole numbers add up to its rows exactly.
    starts, reach = run_starts(kind), own("rows").cumsum()
    reach -= (reach - own("rows"))[starts][starts.cumsum() - 1]
    reach = np.rint(reach / np.bincount(kind, own("rows"))[kind] * exact("rows")).astype(np.int64)
    rows = np.where(starts, reach, np.diff(reach, prepend=0))
    if outline.reading.roles.weight is None:
        return Pooled.of(rows * factor, rows, rows * factor**2)
    mass, squares = (
        own(name) / np.bincount(kind, own(name))[kind] * exact(name) for name in ("mass", "squares")
    )
    return Pooled.of(mass * factor, rows, squares * factor**2)


def _prediction(
    outline: Outline, entries: _Entries, model: int, standing_in: Prediction
) -> tuple[Prediction, Array | None]:
    """With real scores; and for a model without labels, the classes that its columns give."""
    if standing_in.scores is None:
        return standing_in, None
    kinds, kind, sample = outline.kinds, entries.kind, entries.sample
    scores, codes = standing_in.scores.copy(), outline.data.truth.codes
    if scores.ndim == 1:
        low, high = (kinds[f"{end}{model}"].to_numpy()[kind] for end in ("lowest", "highest"))
        scores[:] = np.where(run_starts(kind), low, high)
    for place, column in enumerate(np.atleast_2d(scores) if len(sample) else ()):
        column[: len(sample)] = sample[score_name(model, place)].to_numpy()
    prediction = replace(standing_in, scores=scores)
    if f"call{model}" not in kinds:
        return prediction, None
    calls = kinds[f"call{model}"].to_numpy()[kind].astype(codes.dtype)
    if scores.ndim == 2:
        return prediction, calls
    if prediction.labels is None:
        return prediction, None
    return replace(prediction, labels=calls if outline.data.truth.positive else 1 - calls), None
