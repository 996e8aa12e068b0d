"""`--top`: the cutoff that flags at most so many rows, found without holding all rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from tempfile import TemporaryFile

import numpy as np

from fourfold.finding import Finding
from fourfold.models.flagging import Scored
from fourfold.stats.cutoffs.rule import Capacity, cutoff_at
from fourfold.tally.arrays import Array
from fourfold.wording import counted


def shortlisted(
    parts: Iterable[Scored], capacity: Capacity, notes: list[Finding]
) -> Iterator[Scored]:
    """The same batches at that cutoff. Their scores wait on disk, so that a model runs once."""
    with TemporaryFile() as spool:
        hollow, rows = [], 0
        for part in parts:
            assert part.scores is not None
            np.save(spool, part.scores)
            rows += int(np.count_nonzero(~np.isnan(part.ranked_by)))
            hollow.append(replace(part, labels=np.empty(0), scores=None))

        def again() -> Iterator[Scored]:
            spool.seek(0)
            return (replace(part, scores=np.load(spool)) for part in hollow)

        room = capacity.room(rows) if rows else 0
        highest = _highest((part.ranked_by for part in again()), room + 1)
        flagged = room if room == rows else int(np.count_nonzero(highest > highest.min()))
        if flagged < room:
            tied = sum(int(np.count_nonzero(part.ranked_by == highest.min())) for part in again())
            message = (
                f"--top {capacity} flags {counted(flagged, 'row')}: the next {tied:,} share one "
                f"score, and not all of them fit. To take them too, pass --top {flagged + tied}."
            )
            notes.append(Finding("top-splits-tie", "note" if flagged else "warning", message))
        distinct = np.unique(highest)[::-1]
        cutoff = cutoff_at(distinct, len(distinct) - (room < rows)) if rows else np.inf
        for part in again():
            yield part.at(cutoff)


def _highest(batches: Iterable[Array], count: int) -> Array:
    best = None
    for scores in batches:
        scores = scores[~np.isnan(scores)]
        best = scores if best is None else np.concatenate([best, scores])
        if len(best) > count:
            best = np.partition(best, -count)[-count:]
    return np.asarray(best)
