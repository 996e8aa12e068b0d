// The two-by-two table of the chosen model, in numbers and in words.
import { isBinary, metricNamed, metricValue, page, rowsText, shareText } from "./data.js";
import { byId, element, reveal, write } from "./dom.js";
import { fourfoldGrid } from "./grid.js";
import { showCellRows } from "./rows.js";
import { amount, quoted, shortened, shown } from "./wording.js";

const KEY_FIGURES = ["recall", "precision", "specificity", "f1", "flagged_share"];

function inWords({ tp, fp, fn, tn }, label) {
  const found = `it found ${amount(tp)} (${shareText(tp, tp + fn, 0)}) and missed ${amount(fn)}`;
  const alarms = `${amount(fp)} false alarm${fp === 1 ? "" : "s"}`;
  const right = `${shareText(tp, tp + fp, 0)} of its ${amount(tp + fp)} flags were right.`;
  return [
    tp + fn ? `Of ${rowsText(tp + fn)} of ${label}, ${found}.` : `No row is ${label}.`,
    `Of the other ${amount(fp + tn)}, it rightly left ${amount(tn)} and raised ${alarms}.`,
    tp + fp ? right : "It flagged nothing.",
  ];
}

function caution({ model, isMoved }) {
  if (isMoved)
    return "A cutoff that is picked by looking at these rows does a little worse on new ones.";
  if (!model.isCrossFitted) return "";
  return "These rows chose the cutoff, so the counts flatter it. The answer above allows for that.";
}

export function fourfold({ model, view, code, track }) {
  if (!reveal(byId("fourfold-card"), code !== null)) return null;
  const label = quoted(page.classes[code]);
  const subject = [
    page.models.length > 1 ? shortened(model.name, 40) : null,
    isBinary ? `Looking for ${label}` : `${label} against the rest`,
    shortened(view.where ?? "", 80),
  ];
  write(byId("fourfold-title"), subject.filter(Boolean).join(" · "));
  const { node, fill } = fourfoldGrid(code, { onCell: page.rows && isBinary && showCellRows });
  const hint = element(
    "p",
    { class: "note" },
    "This score has no natural cutoff. Move the slider.",
  );
  byId("fourfold").replaceChildren(node, hint);

  const lines = [element("p"), element("p"), element("p"), element("p", { class: "note" })];
  byId("in-words").replaceChildren(...lines);
  const hasCost = track ? track.cost : isBinary && view.cost !== null;
  const last = hasCost ? "cost" : isBinary ? "accuracy" : "lift";
  const metrics = [...KEY_FIGURES, last].map((name) => metricNamed.get(name));
  const values = metrics.map(() => element("dd"));
  const tiles = metrics.map(({ title, meaning }, at) =>
    element("div", { title: meaning }, element("dt", {}, title), values[at]),
  );
  byId("key-figures").replaceChildren(...tiles);

  return (scene) => {
    const { counts } = scene;
    reveal(hint, !counts);
    for (const part of [byId("in-words").parentElement, node]) reveal(part, counts);
    if (!counts) return;
    fill(counts);
    for (const [at, text] of [...inWords(counts, label), caution(scene)].entries())
      write(lines[at], text);
    for (const [at, metric] of metrics.entries())
      write(values[at], shown(metric, metricValue(metric.name, counts)));
  };
}
