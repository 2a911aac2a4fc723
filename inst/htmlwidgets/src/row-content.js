// Shows what a row contains: its annotations, and its text with the query's words marked.

import { createElement } from "./dom.js";
import { formatValue, truncateText } from "./format.js";

/** @import {Model} from "./model.js" */

const EXCERPT_LENGTH = 160;
const EXCERPT_LEAD_LENGTH = 50;

/**
 * @param {Model} model
 * @param {number} row
 */
export function describeAnnotations({ page: { rows } }, row) {
  return rows.columns
    .filter(
      ({ role, values }) =>
        role === "annotation" &&
        ![null, rows.location?.[row]].includes(/** @type {string} */ (values[row])),
    )
    .map(({ name, values }) => `${name}: ${formatValue(values[row])}`)
    .join(" \u00b7 ");
}

/**
 * @param {Model} model
 * @param {string} text
 */
export function markMatches({ documentIndex, query }, text) {
  const fragment = new DocumentFragment();
  let offset = 0;
  for (const { start, end } of documentIndex?.findMatchingRanges(text, query) ?? []) {
    fragment.append(text.slice(offset, start), createElement("mark", {}, text.slice(start, end)));
    offset = end;
  }
  fragment.append(text.slice(offset));
  return fragment;
}

/**
 * Returns a short part of `text` that includes its first match, if it has one.
 * @param {Model} model
 * @param {string} text
 */
export function createExcerpt(model, text) {
  const matchStart = model.documentIndex?.findMatchingRanges(text, model.query)[0]?.start ?? 0;
  const leadStart = matchStart - EXCERPT_LEAD_LENGTH;
  const start = leadStart > 0 ? leadStart + text.slice(leadStart, matchStart).search(/\s/) + 1 : 0;
  return markMatches(
    model,
    (start > 0 ? "\u2026" : "") + truncateText(text.slice(start), EXCERPT_LENGTH),
  );
}
