// A confusion matrix as a table, in the layout that the reader chose.
import { page, shareText } from "./data.js";
import { element, named, write } from "./dom.js";
import { state } from "./state.js";
import { amount, quoted, shortened } from "./wording.js";

const WORDS = { tp: "found", fn: "missed", fp: "false alarm", tn: "rightly left" };
const OTHERS = "all others";
const inPassing = (name) => (name === OTHERS ? name : quoted(shortened(name, 12)));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** What a cell shows: its count, or its share of its row, its column or all. */
export function cellText(count, { actual, predicted, all }) {
  const [row, column] = state.layout === "actual" ? [actual, predicted] : [predicted, actual];
  return state.shares ? shareText(count, { row, column, all }[state.shares]) : amount(count);
}

function cellNode(actual, predicted, { words, onCell, isSmall }) {
  const parts = [element("b"), words ? element("span", {}, words(actual, predicted)) : null];
  const look = {
    class: actual === predicted ? "cell right" : "cell",
    "data-cell": `${actual},${predicted}`,
  };
  const click = onCell ? { type: "button", click: () => onCell(actual, predicted) } : {};
  const detail = words && !isSmall ? element("small") : null;
  return element(onCell ? "button" : "div", { ...look, ...click }, ...parts, detail);
}

/** Returns the table, and a function that fills it from counts with actual classes as rows. */
export function grid(names, options) {
  const places = [...names.keys()];
  const isFlipped = state.layout === "predicted";
  const [down, across] = isFlipped ? ["Predicted", "Actual"] : ["Actual", "Predicted"];
  const cells = places.map((a) => places.map((p) => cellNode(a, p, options)));
  const totals = () => places.map(() => element("td", { class: "total" }));
  const [ofActual, ofPredicted, ofAll] = [totals(), totals(), element("td", { class: "total" })];
  const [ofRow, ofColumn] = isFlipped ? [ofPredicted, ofActual] : [ofActual, ofPredicted];
  const unlessSmall = (node) => (options.isSmall ? null : node);
  const heading = (scope, side, name) => {
    const label = named(name, options.isSmall ? 14 : 28);
    return element("th", { scope }, element("div", {}, element("small", {}, side), label));
  };
  const total = (attributes) => unlessSmall(element("th", attributes, "Total"));

  const tops = names.map((name) => heading("col", across, name));
  const corner = element("td", { class: "side" });
  const head = element("tr", {}, corner, ...tops, total({ class: "total end" }));
  const body = places.map((row) => {
    const line = places.map((column) => (isFlipped ? cells[column][row] : cells[row][column]));
    const boxes = line.map((cell) => element("td", {}, cell));
    return element("tr", {}, heading("row", down, names[row]), ...boxes, unlessSmall(ofRow[row]));
  });
  const foot = element("tr", {}, total({ class: "total" }), ...ofColumn, ofAll);
  const node = element(
    "table",
    { class: "matrix" },
    element("thead", {}, head),
    element("tbody", {}, ...body),
    unlessSmall(element("tfoot", {}, foot)),
  );
  node.style.setProperty("--classes", names.length);

  function fill(counts) {
    const actual = counts.map(sum);
    const predicted = places.map((p) => sum(counts.map((row) => row[p])));
    const all = sum(actual);
    for (const a of places) {
      for (const p of places) {
        const [cell, count] = [cells[a][p], counts[a][p]];
        const share = `${shareText(count, actual[a], 0)} of ${inPassing(names[a])}`;
        write(
          cell.firstChild,
          cellText(count, { actual: actual[a], predicted: predicted[p], all }),
        );
        if (cell.children[2]) write(cell.children[2], state.shares ? amount(count) : share);
        cell.style.setProperty("--shade", Math.sqrt(count / (actual[a] || 1)).toFixed(2));
      }
      write(ofActual[a], amount(actual[a]));
      write(ofPredicted[a], amount(predicted[a]));
    }
    write(ofAll, amount(all));
    node.style.setProperty("--digits", amount(all).length);
  }
  return { node, fill };
}

/** One class against the rest. Two classes stay in the user's order. */
export function fourfoldGrid(code, options) {
  const isPair = page.classCount === 2;
  const names = isPair ? page.classes : [page.classes[code], OTHERS];
  const yes = isPair ? code : 0;
  const role = (a, p) => `${a === p ? "t" : "f"}${p === yes ? "p" : "n"}`;
  const { node, fill } = grid(names, { ...options, words: (a, p) => WORDS[role(a, p)] });
  const arranged = (counts) => [0, 1].map((a) => [0, 1].map((p) => counts[role(a, p)]));
  return { node, fill: (counts) => fill(arranged(counts)) };
}

export function denseCounts({ cells, counts }) {
  const size = page.classes.length;
  const dense = page.classes.map(() => new Array(size).fill(0));
  for (const [at, cell] of cells.entries())
    dense[Math.floor(cell / size)][cell % size] = counts[at];
  return dense;
}
