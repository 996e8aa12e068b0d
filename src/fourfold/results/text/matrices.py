"""A confusion matrix as a grid, or with many classes its most confused pairs."""

import numpy as np

from fourfold.report.blocks import Grid, Words
from fourfold.report.wording import amount, percent, shortened
from fourfold.results.matrix import Matrix

MOST_DRAWN = 12
_WIDTH = 80
_PAIRS = 10


def matrix_grid(matrix: Matrix, title: str = "", *, totals: bool = True) -> Grid:
    if len(matrix.labels) > MOST_DRAWN:
        return confused_pairs(matrix, title)
    layout, counts, values = matrix.layout, np.asarray(matrix), matrix.values()
    write = amount if layout.shares_of is None else percent
    cells = [[write(value).replace("undefined", "-") for value in row] for row in values.tolist()]
    corner = f"{layout.rows} \\ {layout.columns}" if totals else ""
    last = [amount(total) for total in (*counts.sum(axis=0), counts.sum())]

    # Labels give way before numbers do, and where even short ones do not fit, they are numbered.
    names, classes = matrix.classes, len(counts)
    sides = [shortened(name, 24) for name in names]
    widths = [max(len(row[column]) for row in (*cells, last)) for column in range(classes)]
    room = _WIDTH - max(map(len, (corner, *sides))) - 2 * classes - max(5, len(last[-1])) - 2
    longest = next(
        (
            n
            for n in range(24, 4, -1)
            if sum(map(max, widths, (min(n, len(s)) for s in names))) <= room
        ),
        0,
    )
    tops = [shortened(name, longest) for name in names] if longest else []
    if len(set(tops)) < classes or len(set(sides)) < classes:
        if sum(max(2, width) for width in widths) > room - 3:
            return confused_pairs(matrix, title)
        tops = [f"#{place}" for place in range(1, classes + 1)]
        sides = [f"{top} {shortened(name, 23)}" for top, name in zip(tops, names, strict=True)]

    rows: list[list[str | Words]] = [
        [side, *(Words(cell, "good") if i == j else cell for j, cell in enumerate(row))]
        for i, (side, row) in enumerate(zip(sides, cells, strict=True))
    ]
    if not totals:
        return Grid([corner, *tops], rows, title)
    for row, total in zip(rows, counts.sum(axis=1), strict=True):
        row.append(Words(amount(total), "quiet"))
    rows.append([Words(text, "quiet") for text in ("total", *last)])
    whole = {
        "row": f"each {layout.rows} class",
        "column": f"each {layout.columns} class",
        "all": "all rows",
    }
    caption = f"Shares of {whole[layout.shares_of]}; totals are counts." if layout.shares_of else ""
    return Grid([corner, *tops, "total"], rows, title, caption=caption)


def confused_pairs(matrix: Matrix, title: str = "") -> Grid:
    counts, rows = matrix.confusion.counts, []
    for cell in matrix.most_confused(_PAIRS):
        share = cell["count"] / counts.positives[matrix.labels.find(cell["actual"])]
        labels = (shortened(cell[side], 22) for side in ("actual", "predicted"))
        rows.append([*labels, amount(cell["count"]), percent(share)])
    return Grid(
        ["actual", "taken for", "rows", "of the actual class"],
        rows or [["none", "", "", ""]],
        title or f"Most confused pairs of {len(matrix.labels):,} classes",
        align="llrr",
    )
