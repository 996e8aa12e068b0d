// The groups and weak segments of the chosen model, at the chosen cutoff.
import { page, shareText } from "./data.js";
import { byId, element, link, named, reveal, table, write } from "./dom.js";
import { showErrorRows } from "./rows.js";
import { change, sceneOf } from "./state.js";
import { amount } from "./wording.js";

/** Of one class against the rest where one is chosen, else of all classes. */
function tallyOf(model, view) {
  const { code, counts } = sceneOf(model, view);
  if (code === null) return view.matrix && { errors: view.matrix.errors, all: view.matrix.all };
  if (!counts) return null;
  const { tp, fp, fn, tn } = counts;
  return { tp, fp, fn, errors: fp + fn, all: tp + fp + fn + tn };
}

function segmentRow(model, view, at, hasClass) {
  const choose = link(`segment${at}`, named(view.where ?? "All rows", 80), () =>
    change({ where: view.where ?? null }),
  );
  const weak = view.isWeak
    ? element("span", { class: "badge", "data-tag": "Warning" }, "weak")
    : null;
  const [bar, rate] = [element("i"), element("span")];
  const figures = Array.from({ length: hasClass ? 3 : 1 }, () => element("td"));
  const rows = page.rows ? [link(`errors${at}`, "Worst rows", () => showErrorRows(view))] : [];
  const wrong = element("td", {}, element("span", { class: "bar" }, bar), rate);
  function follow(whole) {
    const own = tallyOf(model, view) ?? {};
    const shares = [
      [own.errors, whole?.errors],
      [own.tp, own.tp + own.fn],
      [own.tp, own.tp + own.fp],
    ];
    bar.style.width = `${(100 * own.errors) / own.all || 0}%`;
    write(rate, shareText(own.errors, own.all));
    for (const [place, cell] of figures.entries()) write(cell, shareText(...shares[place]));
  }
  return { cells: [[choose, " ", weak], amount(view.rows), wrong, ...figures, ...rows], follow };
}

export function segments({ model, code }) {
  const hasAny = model.views.length > 1 || model.segmentsLeftOut;
  if (!reveal(byId("segments"), hasAny || model.wasSearched)) return null;
  reveal(byId("segment-table"), hasAny);
  const rows = model.views.map((view, at) => segmentRow(model, view, at, code !== null));
  const ofClass = code === null ? [] : ["Recall", "Precision"];
  const header = [
    "Segment",
    "Rows",
    "Wrong",
    "Share of all errors",
    ...ofClass,
    ...(page.rows ? [""] : []),
  ];
  byId("segment-table").replaceChildren(
    table(
      header,
      rows.map(({ cells }) => cells),
    ),
  );
  const weak =
    "Weak means that the model tells the classes apart less well there, by more than luck. Where one class is rare, it can be weak and yet seldom wrong. Choose a segment to see the page for it.";
  const more = ` There was no room for ${amount(model.segmentsLeftOut)} more; --export and --json have them all.`;
  write(
    byId("segment-note"),
    hasAny ? weak + (model.segmentsLeftOut ? more : "") : "The search found no weak segment.",
  );
  return () => {
    const whole = tallyOf(model, model.views[0]);
    for (const { follow } of rows) follow(whole);
  };
}
