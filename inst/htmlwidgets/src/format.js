// Formats numbers and text for display.

/** @import {Value} from "./types.js" */

const numberFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

/**
 * Exports have all digits, but the display has about six.
 * @param {Value | undefined} value
 */
export function formatValue(value) {
  if (typeof value !== "number") return value ?? "\u2013";
  const magnitude = Math.abs(value);
  if (value !== 0 && (magnitude < 1e-5 || magnitude >= 1e15)) return value.toExponential(2);
  // Years and codes of four digits read better without a separator.
  return magnitude < 1e4 ? String(Number(value.toPrecision(6))) : numberFormat.format(value);
}

/**
 * Rounds `value` to the decimal position of the second significant digit of `deviation`, or the
 * first decimal place if that is finer and `deviation` is under 100.
 * @param {number} value
 * @param {number} deviation
 */
export function formatMean(value, deviation) {
  const digits = Math.max(deviation < 100 ? 1 : 0, 1 - Math.floor(Math.log10(deviation)));
  return formatValue(Number(value.toFixed(Math.min(digits, 100))));
}

/**
 * @param {number} count
 * @param {string} noun In the singular.
 */
export function formatCount(count, noun) {
  return `${numberFormat.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Returns an R expression for the 1-based numbers of `indices`, such as "c(1:3, 7)".
 * @param {Iterable<number>} indices
 */
export function formatRVector(indices) {
  /** @type {[number, number][]} */
  const runs = [];
  for (const index of [...indices].sort((a, b) => a - b)) {
    const lastRun = runs.at(-1);
    if (lastRun?.[1] === index) lastRun[1]++;
    else runs.push([index + 1, index + 1]);
  }
  return `c(${runs.map(([first, last]) => (first === last ? first : `${first}:${last}`)).join(", ")})`;
}

/**
 * @param {string} text
 * @param {number} maxLength
 */
export function truncateText(text, maxLength) {
  return text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}\u2026` : text;
}
