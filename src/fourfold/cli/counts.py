"""The command `counts`."""

from typing import Annotated

from fourfold.cli.flags import ClassFlags, FigureFlags, flag, keywords
from fourfold.cli.outputs import Outputs


def counts(
    *,
    tp: Annotated[int | None, flag("Found: positive rows that were flagged.", "N")] = None,
    fp: Annotated[int | None, flag("False alarms: negative rows that were flagged.", "N")] = None,
    fn: Annotated[int | None, flag("Missed: positive rows that were not flagged.", "N")] = None,
    tn: Annotated[
        int | None, flag("Rightly left: negative rows that were not flagged.", "N")
    ] = None,
    matrix: Annotated[
        str | None, flag("All cells, a row for each actual class: '10,5;4,1'.", "CELLS")
    ] = None,
    cost: Annotated[str | None, flag("Costs: fn=10,fp=1, or a matrix.", "COSTS")] = None,
    classes: ClassFlags | None = None,
    figures: FigureFlags | None = None,
    outputs: Outputs | None = None,
) -> int:
    from fourfold import api

    result = api.from_counts(
        matrix, tp=tp, fp=fp, fn=fn, tn=tn, cost=cost, **keywords(classes, figures)
    )
    return (outputs or Outputs()).deliver(result)
