// The bar that stays in view, and the two switches of the matrix.
import { isValid, lowest } from "./aims.js";
import { isAsGiven, isBinary, metricValue, page, rowsText } from "./data.js";
import { byId, reveal, write } from "./dom.js";
import { change, currentScene, sceneOf, state } from "./state.js";
import { amount, percent, shortened } from "./wording.js";

const VALUE_NAMES = { score: "Score", rows: "Rows", recall: "Recall, %" };
let isTyping = false;

function offer(id, names, chosen) {
  const select = byId(id);
  select.replaceChildren(...names.map((name) => new Option(shortened(name, 60))));
  select.selectedIndex = chosen;
  return reveal(select.parentElement, names.length > 1);
}

function takeTyped() {
  const by = byId("by").value;
  const fields = by === "cost" ? ["miss", "alarm"] : ["value"];
  const aim = { by, ...Object.fromEntries(fields.map((id) => [id, byId(id).valueAsNumber])) };
  for (const id of fields) byId(id).setAttribute("aria-invalid", !isValid(aim));
  if (!isValid(aim)) return;
  isTyping = true;
  change({ aim });
  isTyping = false;
}

export function wireControls() {
  const onPick = (id, changes) =>
    byId(id).addEventListener("change", ({ target }) => change(changes(target)));
  onPick("model", ({ selectedIndex }) => ({ model: page.models[selectedIndex] }));
  onPick("segment", (pick) => ({ where: state.model.views[pick.selectedIndex].where ?? null }));
  onPick("class", ({ selectedIndex }) => ({ code: selectedIndex ? selectedIndex - 1 : null }));
  onPick("shares", ({ value }) => ({ shares: value }));
  onPick("layout", ({ value }) => ({ layout: value }));
  for (const id of ["value", "miss", "alarm"]) byId(id).addEventListener("input", takeTyped);
  byId("by").addEventListener("change", ({ target }) => {
    if (target.value === "cost") takeTyped();
    else showCutoff(currentScene());
  });
  byId("slider").addEventListener("input", ({ target }) => {
    change({ aim: { by: "rows", value: currentScene().ladder.rows[target.valueAsNumber] } });
  });
  byId("reset").addEventListener("click", () => {
    showCosts(null);
    change({ aim: null });
  });
}

function showCosts(aim) {
  const costs = aim?.by === "cost" ? aim : (page.costs ?? { miss: 1, alarm: 1 });
  for (const id of ["miss", "alarm"]) byId(id).value = costs[id];
}

/** Sets the fields from a link's aim. */
export function showAim() {
  byId("by").value = state.aim?.by ?? "score";
  showCosts(state.aim);
}

function controlNote({ view, ladder, track, cutoff }) {
  const { aim } = state;
  const notes = [];
  if (aim?.by === "score" && cutoff !== aim.value) {
    const kept = amount(ladder.cutoffs.length);
    notes.push(`Shown at ${cutoff}, the nearest of the ${kept} cutoffs that this page holds.`);
  }
  if (aim?.by === "cost" && track.cost && !isAsGiven(aim)) {
    notes.push(
      "These costs set the cutoff and the cost chart. Other cost figures keep the run's own.",
    );
  }
  if (view.where) notes.push("The cutoff is set on all rows; the figures below are the segment's.");
  return notes.join(" ");
}

function showCutoff(scene) {
  const { model, ladder, stop, cutoff } = scene;
  const { counts } = sceneOf(model, model.views[0]);
  const by = byId("by").value;
  const recall = counts ? metricValue("recall", counts) : Number.NaN;
  reveal(byId("value").parentElement, by !== "cost");
  for (const id of ["miss", "alarm"]) reveal(byId(id).parentElement, by === "cost");
  if (by !== "cost" && !isTyping) {
    const values = {
      score: cutoff,
      rows: ladder.rows[stop],
      recall: Math.floor(recall * 1e3) / 10,
    };
    const isAsked = state.aim?.by === by && by === "recall";
    const value = isAsked ? state.aim.value : values[by];
    byId("value").value = Number.isFinite(value) ? value : "";
    byId("value").removeAttribute("aria-invalid");
    write(byId("value-name"), VALUE_NAMES[by]);
  }

  const flagged = counts ? counts.tp + counts.fp : 0;
  const whole = model.views[0].scores[scene.code];
  const apart = () => whole.tp.map((tp, at) => Math.abs(tp + whole.fp[at] - flagged));
  const finds = Number.isNaN(recall) ? "" : ` and finds ${percent(recall, 0)}`;
  const source = cutoff === null ? "Its own labelling" : `Above ${cutoff}`;
  const told = counts ? `${source} flags ${rowsText(flagged)}${finds}` : "Move to set a cutoff";
  byId("slider").value = stop ?? lowest(apart());
  byId("slider").setAttribute("aria-valuetext", told);
  write(byId("readout"), told);
  write(byId("control-note"), controlNote(scene));
  byId("reset").setAttribute("aria-disabled", !state.aim);
}

export function controls({ model, view, code, ladder }) {
  const modelNames = page.models.map(({ name }) => name);
  const segments = model.views.map(({ where }) => where ?? "All rows");
  const offered = [
    offer("model", modelNames, page.models.indexOf(model)),
    offer("segment", segments, model.views.indexOf(view)),
    offer("class", isBinary ? [] : ["All classes", ...page.classes], code === null ? 0 : code + 1),
  ];
  const hasPickers = reveal(byId("pickers"), offered.includes(true));
  reveal(byId("controls"), hasPickers || ladder);
  byId("shares").value = state.shares;
  byId("layout").value = state.layout;
  document.body.classList.toggle("uncut", !ladder);
  write(byId("control-note"), "");
  const hasScores = Object.keys(model.ladders).length > 0;
  const invitation = `Pick a class to see it against the rest${hasScores ? " and to set a cutoff" : ""}.`;
  write(byId("invitation"), invitation);
  reveal(byId("invitation"), code === null);
  if (!reveal(byId("cutoff"), ladder)) return null;
  byId("slider").max = ladder.cutoffs.length - 1;
  return showCutoff;
}
