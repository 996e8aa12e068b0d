// Which rows each chart gets. A moved cutoff changes only the data set `point`.
import { lowest } from "./aims.js";
import { draw } from "./charts.js";
import { countsAt, isAsGiven, page, priced } from "./data.js";
import { byId, reveal, write } from "./dom.js";
import { state, viewOf } from "./state.js";

const OF_SERIES = ["gain", "lift", "roc", "pr"];
const OF_ONE = ["tradeoff", "deciles", "scores"];
const NEAR_SHARE = 0.05;
const costNote = byId("chart-cost").querySelector(".note");
const COST_NOTE = costNote.textContent;

const stopsOf = (track) => track.tp.map((_, step) => ({ ...countsAt(track, step), step }));

/** The models on one class, or one model's classes. A series is a place in the spec's names. */
function seriesOf({ model, view, code }) {
  let lines = Object.entries(view.scores)
    .slice(0, page.mostSeries)
    .map(([own, track], at) => ({
      series: page.models.length + Number(own),
      track,
      isChosen: !at,
    }));
  if (code !== null) {
    const models = page.models.slice(0, page.mostSeries);
    if (!models.includes(model)) models[models.length - 1] = model;
    lines = models.map((each) => ({
      // A lone line is better known by its class.
      series: page.models.length > 1 ? page.models.indexOf(each) : 1 + code,
      track: viewOf(each, state.where)?.scores[code],
      isChosen: each === model,
    }));
  }
  return lines
    .filter(({ track }) => track?.positives && track.negatives)
    .flatMap(({ track, ...line }) =>
      stopsOf(track).map((stop) => ({ ...stop, ...line, isOfModel: code !== null })),
    );
}

/** The costs that the reader typed; else null, for those of the result if it has any. */
function pricesFor(track) {
  const { aim } = state;
  if (aim?.by !== "cost" && byId("by").value !== "cost") return null;
  // A move of the slider ends the aim, and leaves the costs in their fields.
  const [miss, alarm] = ["miss", "alarm"].map((id) =>
    aim?.by === "cost" ? aim[id] : byId(id).valueAsNumber || 0,
  );
  return (track.cost && isAsGiven({ miss, alarm })) || (!aim && track.cost)
    ? null
    : { miss, alarm };
}

function nearlyCheapest(stops, nothing) {
  const best = lowest(stops.map(({ cost }) => cost));
  const isDear = ({ cost }) => cost > stops[best].cost + NEAR_SHARE * (nothing - stops[best].cost);
  const after = stops.findIndex((stop, at) => at > best && isDear(stop));
  return [stops.slice(0, best).findLastIndex(isDear) + 1, after < 0 ? stops.length - 1 : after - 1];
}

function drawCost({ ladder, track }, prices) {
  const stops = stopsOf(track).map((stop) =>
    prices ? { ...stop, cost: priced(stop, prices) } : stop,
  );
  const nothing = Math.min(stops[0].cost, stops.at(-1).cost);
  const isOwnBand = !prices && page.isCostGoal && ladder.nearBest;
  const ends = isOwnBand ? ladder.nearBest : nearlyCheapest(stops, nothing);
  const band = `The shaded cutoffs give at least ${100 - 100 * NEAR_SHARE}% of the best saving. Far dearer ones are off the top.`;
  const costs = prices
    ? `A miss costs ${prices.miss} and a false alarm ${prices.alarm}; set your own above. `
    : "";
  write(costNote, isOwnBand ? COST_NOTE : costs + band);
  draw("cost", {
    stops: stops.map((stop) => ({ ...stop, nothing })),
    band: ends.map((at) => stops[at]),
    nothing: [{ cost: nothing }],
  });
}

export function curves(scene) {
  const { view, code, ladder, track } = scene;
  const lines = track || code === null ? seriesOf(scene) : [];
  const bins =
    track?.calibration ?? (code === null || page.classCount === 2 ? view.calibration : null) ?? [];
  reveal(byId("choosing"), track);
  for (const kind of [...OF_SERIES, ...OF_ONE]) {
    const isShown =
      (track || ["roc", "pr"].includes(kind)) && (lines.length || OF_ONE.includes(kind));
    if (reveal(byId(`chart-${kind}`), isShown) && OF_SERIES.includes(kind))
      draw(kind, { curves: lines, point: [] });
  }
  if (reveal(byId("chart-calibration"), bins.length)) draw("calibration", { bins });
  reveal(byId("chart-roc").parentElement, lines.length || bins.length);
  reveal(byId("of-classes"), code === null && lines.length);
  if (!track) return null;

  const stops = stopsOf(track);
  draw("tradeoff", { stops, band: (ladder.nearBest ?? []).map((at) => stops[at]) });
  draw("deciles", { deciles: track.deciles });
  draw("scores", { histogram: [track.histogram] });
  let drawnPrices;
  return ({ counts, cutoff }) => {
    const prices = pricesFor(track);
    const hasCosts = reveal(byId("chart-cost"), prices || track.cost);
    reveal(byId("no-costs"), !hasCosts);
    if (hasCosts && JSON.stringify(prices) !== drawnPrices) drawCost(scene, prices);
    drawnPrices = JSON.stringify(prices);
    const point = counts
      ? [{ ...counts, cutoff, cost: prices ? priced(counts, prices) : counts.cost }]
      : [];
    for (const kind of [...(lines.length ? OF_SERIES : []), "tradeoff", "scores"])
      draw(kind, { point });
    if (hasCosts) draw("cost", { point });
  };
}
