"""A confusion matrix as a grid, or with many classes its most confused pairs."""

import numpy as np

from fourfold.report.blocks import WIDTH, Grid, Words
from fourfold.results.matrix import Matrix
from fourfold.wording import amount, percent, shortened

MOST_DRAWN = 12


def matrix_grid(matrix: Matrix, title: str = "", *, totals: bool = True) -> Grid:
    if len(matrix.labels) > MOST_DRAWN:
        return _confused_pairs(matrix, title)
    layout, counts, values = matrix.layout, np.asarray(matrix), matrix.values()
    write = amount if layout.shares_of is None else percent
    cells = [[write(value).replace("undefined", "-") for value in row] for row in values.tolist()]
    corner = f"{layout.rows} \\ {layout.columns}" if totals else ""
    last = [amount(total) for total in (*counts.sum(axis=0), counts.sum())]

    widths = [max(len(row[column]) for row in (*cells, last)) for column in range(len(counts))]
    labels = _fitting_labels(matrix.classes, widths, corner, max(5, len(last[-1])))
    if labels is None:
        return _confused_pairs(matrix, title)
    tops, sides = labels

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


def _fitting_labels(
    names: list[str], widths: list[int], corner: str, total_width: int
) -> tuple[list[str], list[str]] | None:
    """For the columns and the rows. Labels give way before numbers do: cut short, then numbered."""
    sides = [shortened(name, 24) for name in names]
    room = WIDTH - max(map(len, (corner, *sides))) - 2 * len(names) - total_width - 2
    for longest in range(24, 4, -1):
        tops = [shortened(name, longest) for name in names]
        if sum(map(max, widths, map(len, tops))) <= room:
            if len(set(tops)) == len(set(sides)) == len(names):
                return tops, sides
            break
    if sum(max(2, width) for width in widths) > room - 3:
        return None
    tops = [f"#{place}" for place in range(1, len(names) + 1)]
    return tops, [f"{top} {shortened(name, 23)}" for top, name in zip(tops, names, strict=True)]


def _confused_pairs(matrix: Matrix, title: str) -> Grid:
    rows = []
    for cell in matrix.most_confused():
        labels = (shortened(cell[side], 22) for side in ("actual", "predicted"))
        rows.append([*labels, amount(cell["count"]), percent(cell["share"])])
    return Grid(
        ["actual", "taken for", "rows", "of the actual class"],
        rows or [["none", "", "", ""]],
        title or f"Most confused pairs of {len(matrix.labels):,} classes",
        align="llrr",
    )
