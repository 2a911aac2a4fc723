// Fits a list of labels into a cell at any zoom. R/render-labels.R does the same for static plots,
// and tests/js/shared-cases.test.js compares the two. Lengths are in pixels.

/** @import {TextBox} from "./types.js" */
/** @typedef {(text: string) => number} Measure Returns the width of `text`. */

export const LINE_SPACING = 1.15;
const SEPARATOR = ", ";
const MIN_TRUNCATED_LENGTH = 4;

/**
 * Returns the `lines` to draw, which end in a count such as "+3" if labels are left over, and the
 * number of labels in them (`shownCount`).
 * @param {string[]} labels The first labels of the list.
 * @param {number} total The length of the full list.
 * @param {TextBox} box
 * @param {number} fontSize
 * @param {Measure} measure
 */
export function fitLabels(labels, total, box, fontSize, measure) {
  const [widthOfTwo] = getLineWidths(box, 2, fontSize);
  const maxWidth = widthOfTwo > box.width / 2 ? widthOfTwo : getLineWidths(box, 1, fontSize)[0];
  const texts = labels.map((label) => shortenLabel(label, maxWidth, measure)).filter(Boolean);
  const maxLineCount = Math.floor(Math.min(box.height / fontSize, texts.length + 1));
  const shapes = Array.from({ length: maxLineCount }, (_, index) =>
    getLineWidths(box, index + 1, fontSize),
  );
  const plan = planLines(texts.map(measure), total, shapes, measure);
  let shownCount = 0;
  const lines = plan.map((count) => texts.slice(shownCount, (shownCount += count)).join(SEPARATOR));
  if (lines.length > 0 && shownCount < total)
    lines.push(`${lines.pop()} +${total - shownCount}`.trim());
  return { lines, shownCount };
}

/**
 * Returns the width available to each of `lineCount` centered lines in a box that may taper.
 * @param {TextBox} box
 * @param {number} lineCount
 * @param {number} fontSize
 */
function getLineWidths({ width, height, side }, lineCount, fontSize) {
  return Array.from({ length: lineCount }, (_, line) => {
    const extent = (Math.abs(line - (lineCount - 1) / 2) * LINE_SPACING + 0.42) * fontSize;
    return width * Math.min((height - 2 * extent) / Math.max(height - side, 1e-9), 1);
  });
}

/**
 * Returns `label`, truncated with an ellipsis if necessary, or "" if too little of it fits.
 * @param {string} label
 * @param {number} maxWidth
 * @param {Measure} measure
 */
function shortenLabel(label, maxWidth, measure) {
  if (measure(label) <= maxWidth) return label;
  const characters = [...label];
  const estimate = Math.floor((characters.length * maxWidth) / measure(label));
  for (let length = estimate; length >= MIN_TRUNCATED_LENGTH; length--) {
    const truncated = `${characters.slice(0, length).join("").trimEnd()}\u2026`;
    if (measure(truncated) <= maxWidth) return truncated;
  }
  return "";
}

/**
 * Returns the number of labels on each line, in the shape that shows the most.
 * @param {number[]} widths Of the labels.
 * @param {number} total
 * @param {number[][]} shapes The line widths of a list of 1, 2, ... lines.
 * @param {Measure} measure
 */
function planLines(widths, total, shapes, measure) {
  if (widths.length === total && shapes[total - 1]?.every((width, line) => widths[line] <= width)) {
    return widths.map(() => 1);
  }
  const separatorWidth = measure(SEPARATOR);
  const countWidth = measure(`+${"0".repeat(String(total).length)}`);
  /** @type {number[]} */
  let bestPlan = [];
  for (const shape of shapes) {
    let plan = fillLines(widths, shape, separatorWidth);
    let isValid = !plan.includes(0);
    if (sumValues(plan) < total) {
      const lastWidth = shape[shape.length - 1];
      plan = fillLines(
        widths,
        shape.with(-1, lastWidth - countWidth - separatorWidth),
        separatorWidth,
      );
      isValid = !plan.slice(0, -1).includes(0) && countWidth <= lastWidth;
    }
    if (isValid && (bestPlan.length === 0 || sumValues(plan) > sumValues(bestPlan)))
      bestPlan = plan;
  }
  return bestPlan;
}

/**
 * Fills each line greedily, and returns the number of labels on each.
 * @param {number[]} widths
 * @param {number[]} lineWidths
 * @param {number} separatorWidth
 */
function fillLines(widths, lineWidths, separatorWidth) {
  let next = 0;
  return lineWidths.map((lineWidth) => {
    const first = next;
    let remaining = lineWidth;
    while (widths[next] <= remaining) remaining -= widths[next++] + separatorWidth;
    return next - first;
  });
}

/** @param {number[]} values */
function sumValues(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
