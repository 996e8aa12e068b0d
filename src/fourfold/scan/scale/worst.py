"""Go back to counted rows for those that a model got most confidently wrong."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold.errors import InputError
from fourfold.scan.dataset import Dataset
from fourfold.scan.scale.formulas import Facts
from fourfold.scan.scale.reading import in_precision
from fourfold.scan.scale.rows import Values
from fourfold.scan.scale.sampling import score_name
from fourfold.tally.arrays import Array
from fourfold.tally.tallies import Tallies


def worst_rows(
    data: Dataset, name: str, cutoff: float | None, cell: Sequence[int | None], most: int
) -> Dataset:
    """As rows in memory. `cell` is the actual and the predicted class, each None for any."""
    origin, tallies = data.origin, data.models[name]
    assert origin is not None
    if origin.source is None:
        raise InputError("An Accumulator lets the rows go, so it cannot list them.")
    reading, prediction = origin.reading, tallies.prediction
    model = [each.answers.name for each in reading.roles.models].index(name)
    # Where one score is ranked, a pass codes the positive class as 1.
    is_swapped = any(len(ranked) == 1 for ranked in reading.ranked) and data.truth.positive == 0
    border = 0.5 if prediction.scale == "probability" else cutoff or 0.0

    def choice(facts: Facts) -> tuple[Values, dict[str, Values]]:
        rows, scores = facts.rows, facts.scores(model)
        call = facts.call(model)
        if cutoff is not None:
            call = rows.one(scores[0] > in_precision(reading.roles.models[model], cutoff))
        is_chosen = call != facts.own if None in cell else facts.own >= 0
        for codes, code in zip((facts.own, call), cell, strict=True):
            if code is not None:
                is_chosen = is_chosen & (codes == code ^ is_swapped)
        if origin.by is not None:
            level = rows.lookup(origin.by, origin.levels[origin.by][0])
            is_chosen = is_chosen & (level == origin.level)
        if len(scores) == 1:
            rank = rows.where(call == 1, scores[0] - border, border - scores[0])
        else:
            rank = facts.score_of(model, call) if scores else facts.own * 0
        named = {score_name(model, place): score for place, score in enumerate(scores)}
        return is_chosen, {"own": facts.own, "call": call, "rank": rank, **named}

    found, table, places = origin.source.fetch(reading, choice, most)

    def codes(column: str) -> Array:
        return (found[column].to_numpy().astype(np.int64) ^ is_swapped).astype(
            data.truth.codes.dtype
        )

    scores = prediction.scores
    if scores is not None:
        columns = [found[score_name(model, place)] for place in range(len(reading.ranked[model]))]
        scores = np.array(columns[0] if scores.ndim == 1 else columns, scores.dtype)
    truth = replace(data.truth, codes=codes("own"), weights=None)
    models = {name: Tallies(truth, replace(prediction, labels=codes("call"), scores=scores))}
    return replace(data, truth=truth, models=models, table=table, kept=places, origin=None)
