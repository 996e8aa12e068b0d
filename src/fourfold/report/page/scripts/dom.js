// Users' text only ever enters the page as text nodes, never as markup.
import { shortened } from "./wording.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== null));
  return node;
}

/** Leaves unchanged text alone, which spares the browser a layout during a drag. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function reveal(node, isShown) {
  node.hidden = !isShown;
  return Boolean(isShown);
}

/** A name that may be too long to show whole. */
export const named = (text, width = 40) => element("span", { title: text }, shortened(text, width));

/** The key gives the button its focus back after the page is rebuilt. */
export const link = (key, content, click) =>
  element("button", { type: "button", class: "link", "data-key": key, click }, content);

function tableRow([first, ...others]) {
  const cell = (content) => (content?.tagName === "TD" ? content : element("td", {}, content));
  const heading = element("th", { scope: "row" }, ...[first].flat());
  return element("tr", {}, heading, ...others.map(cell));
}

export function table(header, rows) {
  const names = header.map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", {}, element("tr", {}, ...names));
  return element("table", { class: "figures" }, head, element("tbody", {}, ...rows.map(tableRow)));
}
