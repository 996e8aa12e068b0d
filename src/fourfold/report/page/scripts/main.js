// A panel builds its part of the page for a scene, and may return a function that follows the cutoff.
import { chartsSettled, draw } from "./charts.js";
import { manyClasses } from "./classes.js";
import { commands, wireCopying } from "./commands.js";
import { controls, showAim, wireControls } from "./controls.js";
import { curves } from "./curves.js";
import { isBinary, page } from "./data.js";
import { byId, reveal } from "./dom.js";
import { fourfold } from "./fourfold.js";
import { metrics } from "./metrics.js";
import { rivals } from "./rivals.js";
import { segments } from "./segments.js";
import { currentScene, listeners, readFragment } from "./state.js";

const PANELS = [controls, fourfold, manyClasses, rivals, segments, metrics, commands, curves];
let followers = [];

listeners.follow = () => {
  const scene = currentScene();
  for (const follower of followers) follower(scene);
};

listeners.rebuild = () => {
  const focused = document.activeElement?.dataset.key;
  const scene = currentScene();
  followers = PANELS.map((panel) => panel(scene)).filter(Boolean);
  listeners.follow();
  if (focused) document.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
};

function showLink() {
  readFragment();
  showAim();
  listeners.rebuild();
}

reveal(byId("explorer"), true);
byId("averages-card").open = !isBinary;
wireControls();
wireCopying();
showLink();
for (const kind of ["leaderboard", "importance"]) if (page.charts[kind]) draw(kind, {});
addEventListener("hashchange", showLink);
addEventListener("beforeprint", () => byId("notes")?.setAttribute("open", ""));
// For those who print or photograph the page from a program.
window.chartsSettled = chartsSettled;
