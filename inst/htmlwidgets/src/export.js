// Sorts rows, and writes them as delimited text.

/** @import {Column, Value} from "./types.js" */

// Spreadsheets evaluate a cell that starts with one of these characters or its full-width form.
const FORMULA_PATTERN = /^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|^[\t\r\n]/;

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Returns `rows` sorted by `values`, with missing values last.
 * @param {number[]} rows
 * @param {Value[]} values
 * @param {1 | -1} direction
 */
export function sortRows(rows, values, direction) {
  return rows.toSorted((rowA, rowB) => {
    const [a, b] = [values[rowA], values[rowB]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const isNumeric = typeof a === "number" && typeof b === "number";
    return direction * (isNumeric ? a - b : collator.compare(String(a), String(b)));
  });
}

/**
 * Returns a header and a line per row, quoted as in RFC 4180. Text that a spreadsheet would
 * evaluate is prefixed with an apostrophe.
 * @param {Column[]} columns
 * @param {number[]} rows
 * @param {string} delimiter
 */
export function formatDelimited(columns, rows, delimiter) {
  const records = [
    columns.map(({ name }) => name),
    ...rows.map((row) => columns.map(({ values }) => values[row])),
  ];
  return records.map((record) => `${record.map(formatField).join(delimiter)}\r\n`).join("");
}

/** @param {Value} value */
function formatField(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${FORMULA_PATTERN.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}
