// Draws labels and captions on a canvas.

import { fitLabels, LINE_SPACING } from "./labels.js";
import { BACKGROUND, FOREGROUND, usePixelCoordinates } from "./paint.js";
import { getSquareBounds, intersects } from "./shapes.js";

/** @import {Camera} from "./camera.js" */
/** @import {Bounds} from "./shapes.js" */
/** @import {Caption, TextLayer} from "./types.js" */

const FONT_FAMILY = "system-ui, sans-serif";
const MIN_FONT_SIZE = 8;
const MAX_FONT_SIZE = 13;
const USABLE_CELL_FRACTION = 0.9;

/** @type {Map<string, number>} Text widths divided by the font size. */
const relativeWidths = new Map();

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 */
function getRelativeWidth(context, text) {
  let width = relativeWidths.get(text);
  if (width === undefined) {
    context.font = `100px ${FONT_FAMILY}`;
    width = context.measureText(text).width / 100;
    relativeWidths.set(text, width);
  }
  return width;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} font
 */
function useCenteredText(context, font) {
  usePixelCoordinates(context);
  context.font = `${font} ${FONT_FAMILY}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
}

/**
 * Draws the visible label lists of `layer`. Returns false if they are too small to show.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {TextLayer} layer
 * @param {(unit: number) => string} getColor
 */
export function paintLabels(context, camera, layer, getColor) {
  const { room } = layer;
  const scale = camera.scale * USABLE_CELL_FRACTION;
  const box = { width: room.width * scale, height: room.height * scale, side: room.side * scale };
  if (box.width < 2.5 * MIN_FONT_SIZE) return false;
  const typicalWidth = Math.max(
    4.5,
    ...layer.labels[0].map((text) => getRelativeWidth(context, text)),
  );
  const fontSize = Math.floor(
    Math.min(Math.max(box.width / typicalWidth, MIN_FONT_SIZE), MAX_FONT_SIZE),
  );
  const measure = (/** @type {string} */ text) => fontSize * getRelativeWidth(context, text);
  const { visibleBounds } = camera;
  const fits = [...layer.x.keys()]
    .filter((index) =>
      intersects(getSquareBounds(layer.x[index], layer.y[index], room.width), visibleBounds),
    )
    .map((index) => ({
      index,
      ...fitLabels(layer.labels[index], layer.total[index], box, fontSize, measure),
    }));
  if (fits.filter((fit) => fit.shownCount > 0).length < fits.length / 2) return false;
  useCenteredText(context, `${fontSize}px`);
  for (const { index, lines } of fits) {
    const [x, y] = camera.toPixels(layer.x[index], layer.y[index]);
    context.fillStyle = getColor(layer.unit[index]);
    lines.forEach((text, line) => {
      context.fillText(text, x, y + (line - (lines.length - 1) / 2) * LINE_SPACING * fontSize);
    });
  }
  return true;
}

/**
 * Draws each caption on a white box, unless it would overlap an earlier one.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Caption[]} captions
 */
export function paintCaptions(context, camera, captions) {
  useCenteredText(context, "bold 12px");
  /** @type {Bounds[]} */
  const boxes = [];
  for (const caption of captions) {
    if (!intersects(getSquareBounds(caption.x, caption.y, 0), camera.visibleBounds)) continue;
    const radius = context.measureText(caption.text).width / 2 + 4;
    const [anchorX, y] = camera.toPixels(caption.x, caption.y);
    const x = Math.min(Math.max(anchorX, radius), camera.width - radius);
    const box = { left: x - radius, right: x + radius, top: y - 9, bottom: y + 9 };
    if (boxes.some((other) => intersects(box, other))) continue;
    boxes.push(box);
    context.fillStyle = `${BACKGROUND}E0`;
    context.fillRect(box.left, box.top, 2 * radius, box.bottom - box.top);
    context.fillStyle = FOREGROUND;
    context.fillText(caption.text, x, y + 1);
  }
}
