// What Python wrote into the page, and the counts and metrics that can be read from it.
import { byId } from "./dom.js";
import { amount, percent } from "./wording.js";

export const page = JSON.parse(byId("data").textContent);
export const { isBinary } = page;
export const metricNamed = new Map(page.metrics.map((metric) => [metric.name, metric]));

for (const metric of page.metrics.filter((each) => each.expression)) {
  metric.evaluate = new Function("datum", "sqrt", "max", `return ${metric.expression}`);
}
for (const ladder of page.models.flatMap((model) => Object.values(model.ladders))) {
  ladder.cutoffs = ladder.cutoffs.map(Number);
  ladder.scores = ladder.scores?.map(Number);
}

/** By the formula that the metric declares in Python. Undefined is NaN. */
export function metricValue(name, counts) {
  const { tp, fp, fn, tn, cost } = counts;
  if (name === "cost") return cost ?? Number.NaN;
  if (name === "cost_per_row") return (cost ?? Number.NaN) / (tp + fp + fn + tn);
  // A class that the truth lacks stays out of the mean of the recalls.
  if (name === "balanced_accuracy" && !(tp + fn && fp + tn)) return metricValue("accuracy", counts);
  const value = metricNamed.get(name).evaluate(counts, Math.sqrt, Math.max);
  return Number.isFinite(value) ? value : Number.NaN;
}

export function countsAt(track, stop) {
  const [tp, fp] = [track.tp[stop], track.fp[stop]];
  const cost = track.cost?.[stop] ?? null;
  return { tp, fp, fn: track.positives - tp, tn: track.negatives - fp, cost };
}

/** From the model's own answers; null where it has none until a cutoff is set. */
export function ownCounts({ matrix, cost }, code) {
  if (!matrix || code === null) return null;
  const [tp, fp, fn, tn] = ["tp", "fp", "fn", "tn"].map((cell) => matrix[cell][code]);
  return { tp, fp, fn, tn, cost: isBinary ? cost : null };
}

export const priced = (counts, { miss, alarm }) => counts.fn * miss + counts.fp * alarm;

/** Whether typed costs are the run's own. */
export const isAsGiven = ({ miss, alarm }) =>
  miss === page.costs?.miss && alarm === page.costs?.alarm;

export const rowsText = (count) =>
  `${amount(count)} ${page.isWeighted ? "weighted " : ""}row${count === 1 ? "" : "s"}`;

export const shareText = (part, whole, places = 1) => (whole ? percent(part / whole, places) : "–");
