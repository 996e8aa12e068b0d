"""A sample of rows with all their scores side by side, for the noise in gaps and averages."""

from functools import partial

import numpy as np
import polars as pl

from fourfold.scan.scale.formulas import Facts
from fourfold.scan.scale.outline import Outline
from fourfold.scan.scale.reading import Reading
from fourfold.scan.scale.rows import Values
from fourfold.scan.scale.source import Source

_MOST_ROWS, _MOST_SCORES, _LEAST_OF_A_STRATUM = 200_000, 2_000_000, 10
# Under --max-memory, so that the sample and all that is made from it take about a tenth.
_BYTES_ALLOWED_A_SCORE = 1500

Rates = list[dict[str | None, float]]


def _strata(table: pl.DataFrame, reading: Reading) -> list[str]:
    """Rare classes, and the rare rows on which near-equal models differ, get their full share."""
    return [reading.roles.key(reading.roles.truth), *(["differs"] if "differs" in table else [])]


def _room(reading: Reading, strata: int) -> int:
    scores = min(_MOST_SCORES, (reading.needs.max_memory or 2**62) // _BYTES_ALLOWED_A_SCORE)
    rows = min(_MOST_ROWS, scores // sum(map(len, reading.ranked)))
    return max(_LEAST_OF_A_STRATUM, rows // strata)


def draw(source: Source, outline: Outline) -> pl.DataFrame:
    reading, judged = outline.reading, outline.kinds[np.unique(outline.kind)]
    sizes = judged.group_by(_strata(judged, reading)).agg(pl.sum("lines"))
    rates: Rates = [{}, {}]
    for label, *differs, lines in sizes.rows():
        rates[int(any(differs))][label] = min(1.0, _room(reading, len(sizes)) / lines)
    return source.pick(reading, partial(_chosen, rates))


def thinned(sample: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """Several samples, cut back to the size of one."""
    strata = _strata(sample, reading)
    room = _room(reading, sample.n_unique(strata))
    return sample.filter(pl.col("luck").rank("ordinal").over(strata) <= room)


def _chosen(rates: Rates, facts: Facts) -> tuple[Values, dict[str, Values]]:
    rows, truth = facts.rows, facts.roles.truth
    rate = rows.lookup(truth, rates[0])
    if (differs := facts.differs()) is not None:
        rate = rows.where(differs, rows.lookup(truth, rates[1]), rate)
    scores = {
        score_name(model, place): score
        for model in range(len(facts.roles.models))
        for place, score in enumerate(facts.scores(model))
    }
    luck = rows.luck()
    return luck <= rate, {**facts.keys(), **scores, **facts.weights, "luck": luck}


def score_name(model: int, place: int) -> str:
    return f"score{model}_{place}"
