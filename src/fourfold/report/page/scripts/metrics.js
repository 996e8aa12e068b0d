// Every metric with its meaning and its formula, filled in with the counts at the chosen cutoff.
import { isBinary, metricValue, ownCounts, page } from "./data.js";
import { byId, element, reveal, table, write } from "./dom.js";
import { amount, quoted, shown } from "./wording.js";

function filledIn(formula, { tp, fp, fn, tn }) {
  const known = { TP: tp, FP: fp, FN: fn, TN: tn, N: tp + fp + fn + tn };
  const counted = formula.replace(/\b(TP|FP|FN|TN|N)\b/g, (symbol) =>
    amount(known[symbol]).replaceAll(",", ""),
  );
  return counted.replaceAll("β", page.beta);
}

function metricRow(metric, { view, code, ladder, track }, header) {
  const isAllClasses = isBinary || code === null;
  const figure = (isAllClasses ? view.figures : view.byClass[code])[metric.name];
  const isCounted = metric.isCost ? isBinary && (track?.cost || figure) : metric.expression;
  const isLive = code !== null && isCounted && (isBinary || metric.isPerClass);
  if (!isLive && (!figure || (code === null && metric.isPerClass))) return null;

  const own = ownCounts(view, code);
  const [value, interval = "", idle = "", step = ""] = figure ?? [
    own ? shown(metric, metricValue(metric.name, own)) : "–",
  ];
  const formula = (code === null && metric.generalFormula) || metric.formula;
  const working = element("code", {}, isLive ? "" : step);
  const cell = (at, attributes, ...content) =>
    element("td", { "data-name": header[at], ...attributes }, ...content);
  const now = cell(2, { class: isLive ? "now" : "", "data-metric": metric.name }, value);
  const fixed = cell(ladder ? 3 : 2, {}, element("b", {}, value), element("small", {}, interval));
  const name = [
    element("span", { title: `Misleads ${metric.misleads}` }, metric.title),
    element("small", {}, metric.meaning),
  ];
  const formulas = element("td", {}, element("code", {}, formula), working);
  const cells = [
    name,
    formulas,
    ...(ladder ? [now] : []),
    fixed,
    ...(isAllClasses ? [cell(header.length - 1, {}, idle || "–")] : []),
  ];
  function follow({ counts }) {
    const found = counts ? metricValue(metric.name, counts) : Number.NaN;
    const why = Number.isNaN(found) ? `, undefined: ${metric.undefinedWhen}` : "";
    write(now, counts ? shown(metric, found) : "–");
    write(working, counts && metric.expression ? `= ${filledIn(formula, counts)}${why}` : "");
  }
  return { cells, follow: isLive ? follow : null };
}

function metricsNote({ model, view, code, ladder }) {
  const notes = [];
  if (code !== null) {
    notes.push(
      `For ${quoted(page.classes[code])}: TP is found, FN missed, FP a false alarm, TN rightly left, and N all rows.`,
    );
  }
  if (ladder) notes.push("Blue figures follow the cutoff; the others are the same at any.");
  if (model.isCrossFitted && !view.where)
    notes.push("The recommended cutoff's figures are those to expect on new rows.");
  return [...notes, `Ranges are ${byId("metrics").dataset.interval}s.`].join(" ");
}

export function metrics(scene) {
  const { view, ladder } = scene;
  const columns = ladder ? ["Your cutoff", "Recommended"] : ["Value"];
  const baseline = isBinary || scene.code === null ? ["Doing nothing"] : [];
  const header = ["Metric", "Formula", ...columns, ...baseline];
  const rows = page.metrics.map((metric) => metricRow(metric, scene, header)).filter(Boolean);
  byId("metrics").replaceChildren(
    table(
      header,
      rows.map(({ cells }) => cells),
    ),
  );
  write(byId("metrics-note"), metricsNote(scene));
  reveal(byId("averages-card"), view.averages.length);
  byId("averages").replaceChildren(table(["Metric", "Macro", "Weighted", "Micro"], view.averages));
  return (moved) => {
    for (const { follow } of rows) follow?.(moved);
  };
}
