"""Blocks that the summaries of an evaluation and of a comparison share."""

import math
import re
from collections.abc import Iterable, Sequence

from fourfold.finding import Finding
from fourfold.report.blocks import Grid, Notices, Words
from fourfold.results import curves
from fourfold.results.figures import Figures
from fourfold.results.gates import ANSWERED, Gate
from fourfold.results.result import Result
from fourfold.wording import UNDEFINED, amount, counted, listed, percent, quoted, rounded_up


def what_was_checked(result: Result, *details: str) -> Words:
    parts = [counted(result.rows, "row")]
    if result.rows_left_out:
        parts.append(f"{result.rows_left_out:,} left out")
    if len(result.classes) != 2:
        parts.append(counted(len(result.classes), "class", "classes"))
    parts.append(
        f"positive class {quoted(result.positive)}" if result.positive else "no positive class"
    )
    return Words(" | ".join(filter(None, [*parts, *details, how_exact(result)])), "quiet")


def how_exact(result: Result) -> str | None:
    """For rows that were counted and let go."""
    if result.data.origin is None:
        return None
    words = f"counted {result.data.origin.manner}"
    if not any(ev.error_bounds for ev in result.evaluations):
        return f"{words}, exactly"
    bound = max(ev.error_bound for ev in result.evaluations)
    words += f", ROC AUC within {rounded_up(bound)} of exact"
    groups = [group for ev in result.evaluations for each in ev.groups.values() for group in each]
    in_groups = max((group.evaluation.error_bound for group in groups), default=0)
    return f"{words} ({rounded_up(in_groups)} in groups)" if in_groups > bound else words


def interval_header(result: Result) -> str:
    return f"{result.plan.wishes.settings.confidence * 100:g}% interval"


def notices(
    result: Result, findings: Iterable[Finding], *, everything: bool, said: Sequence[str] = ()
) -> list[Notices]:
    """In a comparison, what several models share, about the same classes, is told once.

    Sentences that are `said` above are not repeated.
    """
    classes = set(map(quoted, result.classes))
    is_comparison = len(result.evaluations) > 1
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        about = frozenset(classes.intersection(re.findall("'.*?'(?!\\w)", finding.message)))
        is_shared = finding.model is not None and not everything
        key = (finding.code, finding.level, about) if is_shared else finding
        groups.setdefault(key, []).append(finding)
    lines = []
    for first, *others in groups.values():
        text = first.message
        for sentence in () if is_comparison else said:
            text = text.replace(f" {sentence}", "")
        if is_comparison and first.model is not None and not text.startswith(quoted(first.model)):
            text = f"{quoted(first.model)}: {text}"
        if others:
            text += f" Likewise {listed([quoted(other.model) for other in others], 5)}."
        lines.append((Words("Warning", "bad") if first.level == "warning" else Words("Note"), text))
    return [Notices(lines)] if lines else []


def gate_lines(result: Result) -> list[Notices]:
    lines = [
        (Words("PASS", "good") if gate.passed else Words("FAIL", "bad"), gate_text(gate, result))
        for gate in result.gates
    ]
    return [Notices(lines)] if lines else []


def gate_text(gate: Gate, result: Result) -> str:
    names_model = len(result.evaluations) > 1 and gate.rule != ANSWERED
    return f"{quoted(gate.model)}, {gate.message}" if names_model else gate.message


def gains_grid(figures: Figures, title: str = "Gains by decile, highest scores first") -> Grid:
    table = curves.gains(figures, 10, None)
    columns: Sequence[Sequence[str]] = [
        [percent(share, 0) for share in table["share"]],
        [f"{score:.4g}" for score in table["lowest_score"]],
        [amount(rows) for rows in table["rows"]],
        [amount(found) for found in table["positives"]],
        [percent(rate) for rate in table["response_rate"]],
        [_times(lift) for lift in table["lift"]],
        [percent(share) for share in table["captured"]],
        [_times(lift) for lift in table["cumulative_lift"]],
    ]
    header = ["top", "down to", "rows", "positives", "response", "lift", "captured", "cum. lift"]
    return Grid(header, list(zip(*columns, strict=True)), title, align="r" * len(header))


def _times(lift: float) -> str:
    return UNDEFINED if math.isnan(lift) else f"{lift:.2f}"
