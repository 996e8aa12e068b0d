// With more than two classes: the whole matrix, the commonest mistakes, and each class.
import { draw } from "./charts.js";
import { isBinary, metricValue, ownCounts, page } from "./data.js";
import { byId, element, link, named, reveal, table, write } from "./dom.js";
import { cellText, denseCounts, grid } from "./grid.js";
import { showCellRows } from "./rows.js";
import { change, state } from "./state.js";
import { amount, number, percent } from "./wording.js";

const MATRIX_NOTE = byId("matrix-note").textContent;

function heatMapCells({ cells, counts, tp, fp, fn, tn }) {
  const size = page.classes.length;
  const all = tp[0] + fp[0] + fn[0] + tn[0];
  return cells.map((cell, at) => {
    const [actual, predicted, count] = [Math.floor(cell / size), cell % size, counts[at]];
    const totals = {
      actual: tp[actual] + fn[actual],
      predicted: tp[predicted] + fp[predicted],
      all,
    };
    const [row, column] = state.layout === "actual" ? [actual, predicted] : [predicted, actual];
    const text = cellText(count, totals);
    return { row, column, actual, predicted, count, text, share: count / totals.actual };
  });
}

function wholeMatrix({ matrix }) {
  const isTable = reveal(byId("matrix"), page.classes.length <= page.mostInTable);
  reveal(byId("chart-matrix"), !isTable);
  const leftOut = ` The ${amount(matrix.cellsLeftOut)} smallest cells are not drawn.`;
  write(byId("matrix-note"), MATRIX_NOTE + (matrix.cellsLeftOut ? leftOut : ""));
  if (isTable) {
    const { node, fill } = grid(page.classes, { onCell: page.rows && showCellRows });
    fill(denseCounts(matrix));
    byId("matrix").replaceChildren(node);
    return;
  }
  const sides = state.layout === "actual" ? ["Actual", "Predicted"] : ["Predicted", "Actual"];
  const onClick = page.rows && ((cell) => showCellRows(cell.actual, cell.predicted));
  draw(
    "matrix",
    { cells: heatMapCells(matrix), sides: [{ down: sides[0], across: sides[1] }] },
    onClick,
  );
}

function confusedRow({ actual, predicted, count, share }, at) {
  const codes = [actual, predicted].map((name) => page.classes.indexOf(name));
  const hasRows = page.rows && !codes.includes(-1);
  const rows = hasRows
    ? link(`pair${at}`, amount(count), () => showCellRows(...codes))
    : amount(count);
  return [named(actual, 28), named(predicted, 28), rows, percent(share)];
}

function classRow(view, code) {
  const counts = ownCounts(view, code);
  const figures = ["precision", "recall"].map((name) => {
    const [value, interval] = view.byClass[code][name];
    return element("td", {}, value, element("small", {}, interval));
  });
  const choose = link(`class${code}`, named(page.classes[code], 28), () => {
    change({ code });
    byId("matrices").scrollIntoView();
  });
  return [choose, amount(counts.tp + counts.fn), ...figures, number(metricValue("f1", counts))];
}

export function manyClasses({ view }) {
  if (!reveal(byId("many-classes"), !isBinary && view.matrix)) return null;
  wholeMatrix(view);
  const pairs = view.confused.length
    ? view.confused.map(confusedRow)
    : [["No mistakes", "", "", ""]];
  byId("confused").replaceChildren(table(["Actual", "Taken for", "Rows", "Of the class"], pairs));

  const codes = [...page.classes.keys()];
  const isLong = codes.length > page.mostInTable;
  const f1 = (code) => metricValue("f1", ownCounts(view, code)) || 0;
  if (isLong) codes.sort((a, b) => f1(a) - f1(b));
  const header = [isLong ? "Class, weakest first" : "Class", "Rows", "Precision", "Recall", "F1"];
  byId("by-class").replaceChildren(
    table(
      header,
      codes.map((code) => classRow(view, code)),
    ),
  );
  return null;
}
