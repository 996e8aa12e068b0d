"""Curves and gains as plain columns. Each point has the true counts of its own cutoff."""

import numpy as np

from fourfold.stats import counting, intervals
from fourfold.stats.asks import Ask
from fourfold.stats.metrics import METRICS
from fourfold.stats.metrics.registry import ratio
from fourfold.stats.settings import Settings
from fourfold.stats.unseen import weights_in_bins
from fourfold.tally.arrays import Array
from fourfold.tally.bins import Bins
from fourfold.tally.sweep import Sweep
from fourfold.tally.tallies import Tallies

Columns = dict[str, Array]

#: The metrics on the two axes of each curve that follows the cutoff.
AXES = {
    "roc": ("fpr", "recall"),
    "pr": ("recall", "precision"),
    "gain": ("flagged_share", "recall"),
    "lift": ("flagged_share", "lift"),
}


def by_cutoff(sweep: Sweep, code: int, asks: list[Ask], settings: Settings) -> Columns:
    """One row for each position, from flagging nothing to flagging everything."""
    whole = sweep.mass.dtype
    cells = zip(("tp", "fp", "fn", "tn"), sweep.counts.cells, strict=True)
    return {
        "cutoff": sweep.cutoffs,
        **{ask.name: counting.along(sweep, code, ask, settings) for ask in asks},
        **{name: cell.astype(whole) for name, cell in cells},
    }


def axes_of(kind: str, code: int) -> list[Ask]:
    return [Ask(METRICS[name], code=code) for name in AXES[kind]]


def calibration(bins: Bins, settings: Settings) -> Columns:
    """The bins that hold rows."""
    count = bins.mass.shape[1]
    used = np.flatnonzero(bins.mass.sum(axis=0))
    mass, squares = bins.mass[:, used], bins.squares[:, used]
    rows, weights = mass.sum(axis=0), weights_in_bins(mass, squares)
    noise = intervals.of_share(mass[1] / rows, rows, weights, settings)
    return {
        "bin": used,
        "from": used / count,
        "to": (used + 1) / count,
        "rows": rows,
        "mean_score": bins.promised.sum(axis=0)[used] / rows,
        "observed": mass[1] / rows,
        "low": noise.low,
        "high": noise.high,
    }


def gains(sweep: Sweep, groups: int) -> Columns:
    """Equal slices of the ranked rows. A tie across a border is shared pro rata."""
    c = sweep.counts
    total, positives = c.flagged[-1], c.tp[-1]
    share = np.arange(1, groups + 1) / groups
    found = np.interp(share * total, c.flagged, c.tp)
    in_slice, size = np.diff(found, prepend=0), total / groups
    last = c.flagged.searchsorted(share * total * (1 - 1e-12)) - 1
    return {
        "group": np.arange(1, groups + 1),
        "share": share,
        "lowest_score": sweep.scores[last],
        "rows": np.full(groups, size),
        "positives": in_slice,
        "response_rate": in_slice / size,
        "lift": ratio(in_slice * groups, positives),
        "cumulative_positives": found,
        "cumulative_response_rate": found / (share * total),
        "captured": ratio(found, positives),
        "cumulative_lift": ratio(found, positives * share),
    }


def net_benefit(tallies: Tallies, code: int) -> Columns:
    """Finds per row, less false alarms at the odds that each probability cutoff implies."""
    sweep = tallies.sweep(code)
    chance = tallies.prediction.probability(sweep.scores[::-1])
    cutoffs = np.arange(1, 100) / 100
    c = sweep.counts[len(chance) - chance.searchsorted(cutoffs.astype(chance.dtype), "right")]
    odds = cutoffs / (1 - cutoffs)
    return {
        "cutoff": cutoffs,
        "net_benefit": (c.tp - c.fp * odds) / c.total,
        "flag_all": (c.positives - c.negatives * odds) / c.total,
        "flag_none": np.zeros(len(cutoffs)),
    }
