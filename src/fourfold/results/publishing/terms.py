"""What the names in a workbook's tables mean."""

from collections.abc import Iterable

from fourfold.results.text.explaining import AVERAGES
from fourfold.stats.metrics import METRICS

_COLUMNS = {
    "standing": "Place on the goal. A tied model cannot be told from the best on these rows.",
    "cutoff": "A row is flagged when its score is above this.",
    "flagged": "Rows that the model calls positive.",
    "found": "Flagged rows that are truly positive.",
    "missed": "Truly positive rows that were not flagged.",
    "low": "The lower end of the interval. A name that ends in _low is that of its figure.",
    "high": "The upper end of the interval. A name that ends in _high is that of its figure.",
    "gap": "The model's goal minus that of the best model.",
    "difference": "The goal of model a minus that of model b.",
    "se": "Standard error: how much the figure would vary from one sample of rows to the next.",
    "z": "The difference divided by its standard error.",
    "p": "How often chance alone gives so large a gap between two equally good models.",
    "p_adjusted": "How often chance alone gives so large a gap, allowing for the number of pairs "
    "tested (Holm). A small value means that the gap is real.",
    "baseline": "What doing nothing gets, without a model.",
    "method": "How the interval or the test was worked out.",
    "reason": "Why the figure is undefined.",
    "expected": "What to expect on new rows, where these rows chose the cutoff.",
    "support": "Rows that truly are of the class.",
    "group": "Which tenth of the rows, highest scores first.",
    "share": "Share of all rows that are in this tenth or an earlier one.",
    "lowest_score": "The lowest score in this tenth.",
    "positives": "Truly positive rows in this tenth. Tied scores are shared out pro rata.",
    "response_rate": "Share of this tenth that is truly positive.",
    "captured": "Share of all positive rows that are in this tenth or an earlier one.",
    "cumulative_positives": "Truly positive rows in this tenth and the earlier ones.",
    "cumulative_response_rate": "Share of this tenth and the earlier ones that is truly positive.",
    "cumulative_lift": "The lift of this tenth and the earlier ones together.",
    "weak": "Whether the model does worse in the segment by more than chance.",
    "share_of_errors": "Share of all the model's mistakes that are in the segment.",
    "loss": "How much the goal suffers when the column is shuffled.",
}


def terms(columns: Iterable[str], metrics: Iterable[str]) -> list[tuple[str, str]]:
    """The columns that need a word, then the metrics and their averages."""
    used, named = set(columns), set(metrics)
    rows = [(name, meaning) for name, meaning in _COLUMNS.items() if name in used]
    rows += [(n, f"{m.title}. {m.texts[0]}") for n, m in METRICS.items() if n in named]
    return rows + [(f"…_{name}", f"A per-class metric, {text}.") for name, text in AVERAGES.items()]
