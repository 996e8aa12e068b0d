// All models' matrices side by side, each at the cutoff that meets the reader's aim.
import { page, rowsText } from "./data.js";
import { byId, element, link, named, reveal, write } from "./dom.js";
import { denseCounts, fourfoldGrid, grid } from "./grid.js";
import { change, sceneOf, state, viewOf } from "./state.js";

const MOST_SIDE_BY_SIDE = 12;
const MOST_CLASSES = 8;

function aimInWords({ aim, code }) {
  if (code === null) return "Each model's own answers.";
  if (!aim) return "Each model at its own recommended cutoff.";
  return {
    score: `Each model flags scores above ${aim.value}, or its nearest cutoff.`,
    rows: `Each model flags at most ${aim.value?.toLocaleString("en")} of all rows.`,
    recall: `Each model finds at least ${aim.value}% of all positives.`,
    cost: "Each model at its own cheapest cutoff.",
  }[aim.by];
}

function rival(model, code) {
  const view = viewOf(model, state.where);
  const name = link(`model${page.models.indexOf(model)}`, named(model.name), () =>
    change({ model }),
  );
  name.setAttribute("aria-current", model === state.model);
  const caption = element(
    "p",
    { class: "note" },
    view ? "" : "This segment is not one of its own.",
  );
  const box = element("div", { class: "scroll" }, name, caption);
  if (!view) return { box };
  const options = { isSmall: true };
  const { node, fill } = code === null ? grid(page.classes, options) : fourfoldGrid(code, options);
  box.append(node);
  if (code === null) {
    if (reveal(node, view.matrix)) fill(denseCounts(view.matrix));
    return { box };
  }
  function follow() {
    const { counts, cutoff } = sceneOf(model, view);
    const source = cutoff === null ? "Its own labels" : `Above ${cutoff}`;
    write(caption, counts ? `${source}: ${rowsText(counts.tp + counts.fp)}` : "No cutoff yet");
    if (reveal(node, counts)) fill(counts);
  }
  return { box, follow };
}

export function rivals({ code }) {
  if (!byId("rivals-card")) return null;
  const isTooWide = code === null && page.classes.length > MOST_CLASSES;
  const first = page.models.slice(0, MOST_SIDE_BY_SIDE);
  const models = isTooWide ? [] : [...new Set([...first, state.model])];
  const drawn = models.map((model) => rival(model, code));
  const columns = code === null ? page.classes.length : 2;
  byId("rivals").style.setProperty("--least", `${6 + 4.3 * columns}rem`);
  byId("rivals").replaceChildren(...drawn.map(({ box }) => box));
  const more = models.length < page.models.length ? " Pick a further model above to add it." : "";
  return () => {
    write(
      byId("rivals-note"),
      isTooWide ? "Choose a class to compare the models on it." : aimInWords(state) + more,
    );
    for (const { follow } of drawn) follow?.();
  };
}
