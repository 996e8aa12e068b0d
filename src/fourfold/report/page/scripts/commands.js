// The commands that score and gate at the cutoff now chosen.
import { metricValue, page } from "./data.js";
import { byId, element, reveal, write } from "./dom.js";
import { sceneOf } from "./state.js";

const requirement = (name, value) =>
  Number.isNaN(value) ? null : `--require '${name}>=${Math.floor(value * 20 + 1e-9) / 20}'`;

/** Scoring takes one column and no pattern. The pattern stands inside the shell's single quotes. */
const ofClass = (command, code) =>
  code === null
    ? command
    : command?.replace("{class}", () => page.classes[code].replaceAll("'", `'"'"'`));

function showCommand(id, words) {
  if (!reveal(byId(id), words[0])) return;
  const [line, text] = [byId(id).querySelector("pre"), words.filter(Boolean).join(" ")];
  // Each flag is a box with its value, so that a line breaks between flags.
  const boxes = text
    .split(/( )(?=--)/)
    .map((word) => (word === " " ? word : element("span", {}, word)));
  if (line.textContent !== text || !line.children.length) line.replaceChildren(...boxes);
}

export function commands({ model }) {
  const { score, gate, labels, top } = model.commands;
  const whole = model.views[0];
  return () => {
    const { code, counts, cutoff, isMoved } = sceneOf(model, whole);
    const positive = code === null ? null : page.positiveFlags[code];
    const at = Number.isFinite(cutoff) ? `--cutoff${cutoff < 0 ? "=" : " "}${cutoff}` : null;
    const limits = counts
      ? ["recall", "precision"].map((name) => requirement(name, metricValue(name, counts)))
      : [whole.matrix && requirement("accuracy", 1 - whole.matrix.errors / whole.matrix.all)];
    showCommand("score-command", [
      (at || (whole.matrix && score?.includes(" --model "))) && ofClass(score, code),
      positive,
      (!isMoved && code === page.positive && top) || at,
      "--out scored.csv",
    ]);
    showCommand("gate-command", [
      limits.some(Boolean) && gate,
      at ? null : labels,
      positive,
      at,
      ...limits,
    ]);
  };
}

export function wireCopying() {
  showCommand("reproduce-command", [byId("reproduce-command").querySelector("pre").textContent]);
  for (const button of document.querySelectorAll(".command button")) {
    button.addEventListener("click", async () => {
      const command = button.previousElementSibling;
      getSelection().selectAllChildren(command);
      try {
        await navigator.clipboard.writeText(command.textContent);
        write(button, "Copied");
      } catch {
        write(button, "Press Ctrl+C");
      }
      setTimeout(() => write(button, "Copy"), 2000);
    });
  }
}
