// Numbers as people read them. Tests hold each function to its twin in report/wording.py.

/** Like toFixed, but a tie goes to the even digit and zero has no sign, as in Python. */
function decimals(value, places) {
  const exact = value.toFixed(places + 30);
  const isEvenTie = /[02468]\.?50{29}$/.test(exact);
  const text = isEvenTie ? exact.slice(0, -30).replace(/\.$/, "") : value.toFixed(places);
  return Number(text) === 0 ? text.replace("-", "") : text;
}

const grouped = (value) => decimals(value, 0).replace(/\B(?=(\d{3})+$)/g, ",");

export function percent(share, fewest = 1) {
  if (Number.isNaN(share)) return "undefined";
  for (let places = fewest; places < fewest + 3; places++) {
    const text = decimals(share * 100, places);
    if (share === 0 || share === 1 || ![0, 100].includes(Number(text))) return `${text}%`;
  }
  const smallest = Number(`1e-${fewest + 2}`);
  return Math.abs(share) < 0.5 ? `<${smallest}%` : `>${100 - smallest}%`;
}

export function number(value) {
  if (Number.isNaN(value)) return "undefined";
  const size = Math.abs(value);
  if (size >= 100) return grouped(value);
  if (size >= 10) return decimals(value, 1);
  if (size > 1e-12 && size < 1e-5) return value.toExponential(0).replace(/-(\d)$/, "-0$1");
  if (size > 1e-12 && size < 0.001) return decimals(value, 5);
  const isNearlyOne = value >= 0.9995 && value < 1;
  return isNearlyOne ? decimals(Math.floor(value * 1e5) / 1e5, 5) : decimals(value, 3);
}

export function amount(value) {
  if (Number.isNaN(value)) return "undefined";
  const size = Math.abs(value);
  if (size >= 100 || Math.abs(value - Math.round(value)) <= 1e-9 * size) return grouped(value);
  if (size >= 1) return decimals(value, 1);
  return String(
    Number(size < 1e-4 ? value.toPrecision(2) : decimals(value, 1 - Math.floor(Math.log10(size)))),
  );
}

export const shown = (metric, value) => ({ percent, number, amount })[metric.style](value);

export function shortened(text, width) {
  const letters = [...text];
  if (letters.length <= width) return text;
  const tail = Math.floor((width - 1) / 3);
  return `${letters.slice(0, width - 1 - tail).join("")}…${letters.slice(-tail).join("")}`;
}

export const quoted = (text) => `'${shortened(text, 40)}'`;
