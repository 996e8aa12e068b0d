"""The top of the page, which no control changes: the answer, and what was checked."""

import math

from fourfold.report.blocks import Notices, Words
from fourfold.results.baseline import always_answering
from fourfold.results.comparison import Comparison
from fourfold.results.evaluation import Evaluation
from fourfold.results.main_figures import plain_asks
from fourfold.results.publishing.plain import Plain
from fourfold.results.publishing.sources import data_name, for_sharing
from fourfold.results.result import Result
from fourfold.results.text import parts
from fourfold.results.text.headline import headline
from fourfold.results.text.names import shown, shown_idle_or, shown_interval, title
from fourfold.results.text.verdict import statements
from fourfold.stats.asks import Ask
from fourfold.wording import counted, percent, quoted, shortened

_BESIDE = 4


def opening(result: Result) -> Plain:
    leader = result.in_order[0]
    sentences = headline(leader)
    heading = f"How good is {quoted(leader.name)}?"
    if leader.data.table is None or leader.name == "model":
        heading = "How good is this classifier?"
    if len(result.evaluations) > 1:
        heading = f"Which of these {len(result.evaluations)} models should we use?"
    if isinstance(result, Comparison):
        verdict = [result.verdict] if result.is_trained else statements(result)
        # The verdict names the cutoff, so the sentence on how that was chosen can go.
        sentences = list(dict.fromkeys([*verdict, *sentences[bool(leader.choice) :][:2]]))
    truth = result.data.recipe.get("truth")
    about = [data_name(result.data), truth and f"predicting {quoted(truth)}"]
    return {
        "heading": heading,
        "about": [part for part in about if part],
        "sentences": sentences,
        "leader": shortened(leader.name, 48) if isinstance(result, Comparison) else "This model",
        "beside": [_beside_nothing(leader, ask) for ask in _leading(leader)],
        "nothing": _doing_nothing(leader),
        "interval": parts.interval_header(result),
        "facts": _facts(result, leader),
        "notices": _notices(result, sentences),
    }


def _notices(result: Result, said: list[str]) -> list[dict[str, str]]:
    """Gates and findings, each with its tag."""
    findings = [for_sharing(finding, result.data) for finding in result.findings]
    blocks = [
        *parts.gate_lines(result),
        *parts.notices(result, findings, everything=False, said=said),
    ]
    if manner := parts.how_exact(result):
        blocks.append(Notices([(Words("Note"), f"The rows were {manner}.")]))
    return [
        {"tag": tag.text.capitalize(), "text": text}
        for block in blocks
        for tag, text in block.lines
    ]


def _leading(ev: Evaluation) -> list[Ask]:
    names = ["cost", "accuracy"]
    names += ["balanced_accuracy", "f1"] if ev.positive is None else ["recall", "precision"]
    names += ["roc_auc", "balanced_accuracy", "average_precision", "ks"]
    goal = [] if ev.card.lacks(ev.plan.goal.metric) else [ev.plan.goal]
    return list(dict.fromkeys([*goal, *plain_asks(names, ev.card)]))[:_BESIDE]


def _beside_nothing(ev: Evaluation, ask: Ask) -> Plain:
    estimate, idle = ev.expected.estimate(ask), ev.card.idle_value(ask)
    sizes = [0.0 if math.isnan(value) else value for value in (estimate.value, idle)]
    longest = ask.metric.bounds[1] if math.isfinite(ask.metric.bounds[1]) else max(sizes)
    return {
        "title": title(ask, ev.figures),
        "meaning": ask.metric.texts[0],
        "isLowBetter": ask.sign < 0,
        "value": shown(ask, estimate.value),
        "interval": shown_interval(ask, estimate),
        "idle": shown_idle_or("–", ask, ev.figures),
        # A bar cannot show a negative figure, so then there is none.
        "bars": [size / longest for size in sizes] if min(sizes) >= 0 and longest > 0 else [],
    }


def _doing_nothing(ev: Evaluation) -> str:
    expected = " Figures are those to expect on new rows." if ev.cross_fitted else ""
    return f"Doing nothing is {always_answering(ev)}.{expected}"


def _facts(result: Result, ev: Evaluation) -> list[tuple[str, str]]:
    truth = result.data.truth
    code = ev.card.commonest if truth.positive is None else truth.positive
    share = percent(float(truth.support[code] / truth.support.sum()))
    rows = "Test rows" if result.is_trained else "Rows"
    facts = [(f"{rows}, weighted" if result.is_weighted else rows, f"{result.rows:,}")]
    if len(result.classes) != 2:
        facts.append(("Classes", f"{len(result.classes):,}"))
    facts.append(("Positive class", shortened(result.positive or "none", 60)))
    if truth.positive is None:
        facts.append(("Commonest class", f"{shortened(result.classes[code], 24)} ({share})"))
    else:
        facts.append(("Base rate", share))
    warnings = sum(finding.level == "warning" for finding in result.findings)
    left_out = counted(result.rows_left_out, "row") if result.rows_left_out else "none"
    return [*facts, ("Left out", left_out), ("Warnings", str(warnings or "none"))]
