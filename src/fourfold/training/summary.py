"""What the summary of a run adds to that of a comparison."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fourfold.report.blocks import Block, Grid, Notices, Words
from fourfold.results.text import parts
from fourfold.results.text.names import in_sentence, shown, shown_interval, signed, title
from fourfold.training.verdict import learned_nothing
from fourfold.wording import counted, quoted, shortened

if TYPE_CHECKING:
    from fourfold.training.comparison import TrainedComparison

_COLUMNS_SHOWN = 8
_BAR = 24


def with_training(cmp: TrainedComparison, page: list[Block], everything: bool) -> list[Block]:
    """The choice goes before the test figures, and the columns before the gates."""
    start = next(n for n, block in enumerate(page) if n and not isinstance(block, Notices))
    end = len(page) - len(parts.gate_lines(cmp))
    setup = cmp.setup
    on_test = Words(f"Reported on the test rows ({setup.split})", "strong")
    is_telling = cmp.importance and (everything or not learned_nothing(cmp))
    columns = [importance_grid(cmp, None if everything else _COLUMNS_SHOWN)] if is_telling else []
    return [*page[:start], _choice_grid(cmp), on_test, *page[start:end], *columns, *page[end:]]


def _choice_grid(cmp: TrainedComparison) -> Grid:
    chosen, setup = cmp.cross_validation, cmp.setup
    goal, rows = chosen.plan.goal, []
    for ev in chosen.in_order:
        estimate = ev.expected.estimate(goal)
        mark = Words("chosen", "good") if ev.name == cmp.best else ""
        mark = "ruled out" if cmp.standing(ev.name) == "ruled out" else mark
        figures = shown(goal, estimate.value), shown_interval(goal, estimate)
        rows.append((shortened(ev.name, 22), *figures, mark))
    return Grid(
        ["", title(goal, chosen.evaluations[0].figures), parts.interval_header(chosen), ""],
        rows,
        f"Chosen by cross-validation ({counted(setup.folds, 'fold')}, "
        f"{counted(setup.training_rows, 'training row')}, "
        f"{counted(len(setup.features), 'feature')})",
        "lrrl",
    )


def importance_grid(cmp: TrainedComparison, most: int | None) -> Grid:
    goal, largest = cmp.plan.goal, cmp.importance[0][1]
    rows = [
        (
            shortened(column, 30),
            signed(goal, -goal.sign * (round(loss, 3) if largest > 0.01 else loss) + 0.0),
            "#" * round(_BAR * loss / largest) if largest > 0 else "",
        )
        for column, loss, _ in cmp.importance[:most]
    ]
    caption = f"The change in {in_sentence(goal, cmp[cmp.best].figures)} when a column is shuffled."
    if len(rows) < len(cmp.importance):
        caption += f" The first {len(rows)} of {len(cmp.importance):,}."
    return Grid(["", "", ""], rows, f"What matters to {quoted(cmp.best)}", "lrl", caption)
