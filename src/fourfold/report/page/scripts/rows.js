// With --with-rows: the worst rows of a cell or a segment, to read and to download.
import { isAbove } from "./aims.js";
import { isBinary, page } from "./data.js";
import { byId, table, write } from "./dom.js";
import { currentScene } from "./state.js";
import { quoted } from "./wording.js";

/** The view's rows with the class that each is given now, the most confident first. */
function answered(view) {
  const { ladder, cutoff } = currentScene();
  const picks = view.picks.map(([row, actual, predicted, score]) => ({
    row,
    actual,
    predicted,
    score,
  }));
  if (!isBinary || cutoff === null) return picks;
  for (const pick of picks) {
    const isFlagged = isAbove(Number(pick.score), cutoff, ladder);
    pick.predicted = isFlagged ? page.positive : 1 - page.positive;
    pick.sureness = Math.abs(pick.score - (Number.isFinite(cutoff) ? cutoff : 0));
  }
  return picks.sort((a, b) => b.sureness - a.sureness);
}

function csvField(value) {
  const text = String(value ?? "");
  // A spreadsheet would run text that begins like a formula.
  const isRisky = /^\s*[=+\-@]/.test(text) && Number.isNaN(Number(text));
  return `"${isRisky ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function download(lines) {
  const text = lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "rows.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

function showRows(title, picks) {
  const { columns, values, columnsLeftOut, most } = page.rows;
  const hasScore = picks.some(({ score }) => score !== null);
  const header = ["row", "actual", "predicted", ...(hasScore ? ["score"] : []), ...columns];
  const lines = picks.map(({ row, actual, predicted, score }) => {
    const own = [row, page.classes[actual], page.classes[predicted], ...(hasScore ? [score] : [])];
    return [...own, ...values[row]].map((value) => String(value ?? ""));
  });
  const order = hasScore ? ", the most confident first" : "";
  const more = columnsLeftOut ? ` ${columnsLeftOut} more columns are left out.` : "";
  const held = `The page holds up to ${most} for each cell; --errors writes every mistake.`;
  write(byId("rows-title"), title);
  write(byId("rows-note"), `Rows shown: ${lines.length}${order}. ${held}${more}`);
  byId("rows-table").replaceChildren(table(header, lines));
  byId("download").onclick = () => download([header, ...lines]);
  byId("rows").showModal();
}

export function showCellRows(actual, predicted) {
  const inCell = (pick) => pick.actual === actual && pick.predicted === predicted;
  const [is, given] = [actual, predicted].map((code) => quoted(page.classes[code]));
  const picks = answered(currentScene().view).filter(inCell);
  showRows(`Actually ${is}, predicted ${given}`, picks.slice(0, page.rows.most));
}

export function showErrorRows(view) {
  const errors = answered(view).filter((pick) => ![null, pick.actual].includes(pick.predicted));
  showRows(`Mistakes in ${view.where ?? "all rows"}`, errors.slice(0, page.rows.most));
}
