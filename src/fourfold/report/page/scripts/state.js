// What the reader has chosen. It lives in the URL's fragment, so that a link shows the same page.
import { isValid, settle } from "./aims.js";
import { countsAt, isBinary, ownCounts, page } from "./data.js";

export const state = {};
export const listeners = { rebuild: null, follow: null };
let pendingFragment;

const numberOf = (text) => (text?.trim() ? Number(text) : Number.NaN);

export function readFragment() {
  clearTimeout(pendingFragment);
  const given = new URLSearchParams(location.hash.slice(1));
  const oneOf = (name, values, otherwise) =>
    values.includes(given.get(name)) ? given.get(name) : otherwise;
  const [miss, alarm] = (given.get("cost") ?? "").split(",").map(numberOf);
  const aims = ["score", "rows", "recall"].map((by) => ({ by, value: numberOf(given.get(by)) }));
  const code = page.classes.indexOf(given.get("class"));
  const model = page.models.find(({ name }) => name === given.get("model")) ?? page.models[0];
  Object.assign(state, {
    model,
    where: given.get("segment"),
    code: isBinary || !given.has("class") ? page.positive : code < 0 ? null : code,
    aim: [...aims, { by: "cost", miss, alarm }].find(isValid) ?? null,
    shares: oneOf("shares", ["", "row", "column", "all"], page.layout.shares),
    layout: oneOf("layout", ["actual", "predicted"], page.layout.rows),
  });
}

function writeFragment() {
  const { model, where, code, aim, shares, layout } = state;
  const parts = new URLSearchParams();
  if (model !== page.models[0]) parts.set("model", model.name);
  if (where !== null) parts.set("segment", where);
  if (code !== page.positive) parts.set("class", page.classes[code] ?? "");
  if (aim) parts.set(aim.by, aim.by === "cost" ? `${aim.miss},${aim.alarm}` : aim.value);
  if (shares !== page.layout.shares) parts.set("shares", shares);
  if (layout !== page.layout.rows) parts.set("layout", layout);
  try {
    history.replaceState(null, "", `${location.href.split("#")[0]}#${parts}`);
  } catch {
    // A sandboxed frame has no history of its own; the page works without it.
  }
}

export function change(changes) {
  Object.assign(state, changes);
  const onlyMoved = Object.keys(changes).every((key) => key === "aim");
  (onlyMoved ? listeners.follow : listeners.rebuild)();
  // Later, because browsers limit how often the history may change.
  clearTimeout(pendingFragment);
  pendingFragment = setTimeout(writeFragment, 150);
}

export const viewOf = (model, where) => model.views.find((view) => (view.where ?? null) === where);

/** One model on one view's rows, at the cutoff that the reader's aim gives it. */
export function sceneOf(model, view) {
  const { code, aim } = state;
  const [ladder, track] = [model.ladders[code], view.scores[code]];
  const { stop, cutoff } = settle(model, code, aim);
  const isMoved = Boolean(ladder) && stop !== ladder.own;
  const counts = isMoved ? countsAt(track, stop) : ownCounts(view, code);
  return { model, view, code, ladder, track, stop, cutoff, counts, isMoved };
}

export function currentScene() {
  if (!viewOf(state.model, state.where)) state.where = null;
  return sceneOf(state.model, viewOf(state.model, state.where));
}
