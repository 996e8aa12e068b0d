// Runs the Vega-Lite specs that Python wrote, and feeds their named data sets.
import { page } from "./data.js";

const drawn = new Map();

// Vega writes its own fields into the rows that it is given.
const copied = (rows) => rows.map((row) => ({ ...row }));

/** A legend takes its columns from the plot's width, so its height is known only a pass later. */
const withLegend = async (running) => (await running).resize().runAsync();

function keepFitted(chart) {
  new ResizeObserver(() => {
    const width = chart.holder.clientWidth;
    if (!width || width === chart.width) return;
    chart.width = width;
    chart.work = chart.work.then(() => withLegend(chart.view.width(width).resize().runAsync()));
  }).observe(chart.holder);
}

async function embed(chart, spec, datasets) {
  chart.width = chart.holder.clientWidth || 480;
  const fit = spec.width
    ? {}
    : { width: chart.width, autosize: { type: "fit-x", contains: "padding" } };
  const filled = {
    ...spec,
    ...fit,
    config: page.chartConfig,
    datasets: { ...spec.datasets, ...datasets },
  };
  const place = chart.holder.appendChild(document.createElement("div"));
  const options = { mode: "vega-lite", renderer: "svg", actions: false, defaultStyle: false };
  chart.view = (await window.vegaEmbed(place, filled, options)).view;
  chart.view.addEventListener(
    "click",
    (_, item) => item?.datum?.count && chart.onClick?.(item.datum),
  );
  if (datasets.curves) await withLegend(chart.view);
  if (!spec.width) keepFitted(chart);
}

function update(chart, datasets) {
  for (const [name, rows] of Object.entries(datasets)) chart.view.data(name, rows);
  if (Object.keys(datasets).some((name) => name !== "point")) chart.view.resize();
  return chart.view.runAsync();
}

/** Data sets that arrive while a chart is busy are drawn together, so a drag builds no queue. */
export function draw(kind, datasets, onClick) {
  if (!drawn.has(kind)) {
    const holder = document.querySelector(`[data-kind="${kind}"]`);
    drawn.set(kind, { holder, onClick, work: Promise.resolve(), waiting: null });
  }
  const chart = drawn.get(kind);
  const isQueued = chart.waiting !== null;
  chart.waiting ??= {};
  for (const [name, rows] of Object.entries(datasets)) chart.waiting[name] = copied(rows);
  if (isQueued) return;
  chart.work = chart.work.then(() => {
    const { waiting } = chart;
    chart.waiting = null;
    return chart.view ? update(chart, waiting) : embed(chart, page.charts[kind], waiting);
  });
}

export async function chartsSettled() {
  await Promise.all([...drawn.values()].map(({ work }) => work));
}
