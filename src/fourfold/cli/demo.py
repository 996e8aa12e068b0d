"""The command `demo`: the whole chain, from a generated table to scored new rows."""

from __future__ import annotations

from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from fourfold.cli.flags import FileName, flag
from fourfold.errors import InputError
from fourfold.wording import harmless, number, percent, quoted

if TYPE_CHECKING:
    from collections.abc import Sequence

    from fourfold.report.blocks import Block
    from fourfold.training import Run

_PAST, _NEW = 3000, 500


def demo(
    *,
    out: Annotated[
        FileName, flag("The folder to write to (fourfold-demo).", "DIR")
    ] = "fourfold-demo",
) -> None:

    from fourfold.cli.score import outcome
    from fourfold.models.scoring import Scoring
    from fourfold.report.blocks import Words
    from fourfold.report.terminal import show
    from fourfold.tables import write_table
    from fourfold.training import train
    from fourfold.training.churn import TRUTH, customers
    from fourfold.training.recipes import BUILT_IN
    from fourfold.training.run import BEST, PREDICTIONS, REPORT, checked_targets

    targets = checked_targets(out, BUILT_IN, [])
    past, new, scored = (Path(out, f"{n}.csv") for n in ("customers", "new_customers", "scored"))
    table = customers(_PAST)
    _refuse_folder_in_use(past, ",".join(table.columns), [new, scored, *targets])
    write_table(table, past)
    write_table(customers(_NEW, first_id=_PAST + 1, seed=1).drop(TRUTH), new)
    path = {
        name: quote(str(Path(out, name)))
        for name in (past.name, new.name, scored.name, BEST, PREDICTIONS, REPORT, "by-cost")
    }

    def step(title: str, *commands: str) -> None:
        show([Words(title, "strong")])
        # Not through the console, which would break a long command across lines.
        print(
            *(f"  fourfold {harmless(command)}" for command in commands), "", sep="\n", flush=True
        )

    step(
        f"1. Who will leave? Train four models on {_PAST:,} made-up customers.",
        f"train {path[past.name]} --truth {TRUTH} --out {quote(str(out))}",
    )
    run = train(past, truth=TRUTH, out=out)
    show(_in_short(run))
    print()
    step(
        f"2. Score {_NEW} new customers with the winner.",
        f"score {path[new.name]} --model {path[BEST]} --out {path[scored.name]}",
    )
    scoring = Scoring(new, model=Path(out, BEST))
    scoring.write(scored)
    show([Words(outcome(scoring)), _riskiest(scored)])
    print()
    step(
        f"3. Open {Path(out, REPORT)} in a browser. Then try:",
        f"evaluate {path[PREDICTIONS]} --truth {TRUTH} --model {path[BEST]} --explain",
        f"train {path[past.name]} --truth {TRUTH} --cost fn=200,fp=40 --out {path['by-cost']}",
        f"score {path[new.name]} --model {path[BEST]} --top 50 --rank --out to_call.xlsx",
    )


def _refuse_folder_in_use(own_table: Path, header: str, targets: Sequence[Path]) -> None:
    """The demo may replace its own files, and nobody else's of the same names."""
    if own_table.is_file() and own_table.read_bytes().startswith(header.encode()):
        return
    if taken := next((path for path in (own_table, *targets) if path.exists()), None):
        raise InputError(
            f"{taken.parent} already holds {quoted(taken.name)}, which the demo would replace. "
            "Give --out a new folder."
        )


def _in_short(run: Run) -> list[Block]:
    from fourfold.report.blocks import Grid, Words
    from fourfold.training.summary import importance_grid

    cmp = run.comparison
    rows: list[list[str | Words]] = [
        [
            ev.name,
            number(cmp.cross_validation[ev.name]["roc_auc"].value),
            number(ev["roc_auc"].value),
            *(percent(ev[metric].value) for metric in ("accuracy", "precision", "recall")),
            Words("chosen", "good") if ev.name == cmp.best else "",
        ]
        for ev in (cmp[each.name] for each in cmp.cross_validation.in_order)
    ]
    header = ["", "cross-val. AUC", "test AUC", "accuracy", "precision", "recall", ""]
    return [Words(cmp.verdict), Grid(header, rows, align="lrrrrrl"), importance_grid(cmp, 4)]


def _riskiest(scored: Path) -> Block:
    import polars as pl

    from fourfold.report.blocks import Grid

    shown = ["customer_id", "joined", "contract", "support_calls", "Score_yes", "Predicted"]
    rows = pl.read_csv(scored, infer_schema=False, glob=False).cast({"Score_yes": pl.Float64})
    rows = rows.sort("Score_yes", descending=True).head(3).select(shown)
    cells = [[f"{c:.3f}" if isinstance(c, float) else c for c in row] for row in rows.iter_rows()]
    return Grid(shown, cells, "The likeliest to leave", "lllrrl")
