// Draws shapes, thumbnails and outlines on a canvas.

import { intersects } from "./shapes.js";

/** @import {Camera} from "./camera.js" */
/** @import {Shape} from "./shapes.js" */
/** @import {ShapeLayer} from "./types.js" */

export const FOREGROUND = "#1A1A1A";
export const BACKGROUND = "#FFFFFF";
export const FADE_COLOR = "#FFFFFF80";

/**
 * Makes the context use CSS pixels.
 * @param {CanvasRenderingContext2D} context
 */
export function usePixelCoordinates(context) {
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.lineJoin = context.lineCap = "round";
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function usePanelCoordinates(context, camera) {
  usePixelCoordinates(context);
  context.transform(camera.scale, 0, 0, camera.scale, ...camera.toPixels(0, 0));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {ShapeLayer} layer
 * @param {Shape[]} shapes Those of `layer`.
 * @param {(shape: Shape) => string | null} getFill
 */
export function paintShapes(context, camera, layer, shapes, getFill) {
  const { scale, visibleBounds } = camera;
  usePanelCoordinates(context, camera);
  // Borders between small cells are hairlines, which hide less and draw several times faster.
  const maxWidth = scale < 16 ? 0.99 : layer.kind === "paths" ? 3 : 1.5;
  context.lineWidth = Math.min(Math.max(layer.width * scale, 0.5), maxWidth) / scale;
  context.setLineDash(layer.dashed ? [4 / scale] : []);
  context.strokeStyle = layer.stroke ?? BACKGROUND;
  for (const shape of shapes) {
    if (!intersects(shape.bounds, visibleBounds)) continue;
    const fill = getFill(shape);
    if (fill) {
      context.fillStyle = fill;
      context.fill(shape.path);
    }
    if (shape.isUncertain) paintHatching(context, shape, 5 / scale);
    if (layer.stroke) context.stroke(shape.path);
  }
  context.setLineDash([]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shape} shape
 * @param {number} spacing
 */
function paintHatching(context, { path, bounds: { left, top, right, bottom } }, spacing) {
  context.save();
  context.clip(path);
  context.beginPath();
  for (let x = left - (bottom - top); x < right; x += spacing) {
    context.moveTo(x, bottom);
    context.lineTo(x + bottom - top, top);
  }
  context.strokeStyle = BACKGROUND;
  context.lineWidth = spacing / 4;
  context.stroke();
  context.restore();
}

/**
 * Draws a square image of side `size` on each cell whose image has loaded.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Shape[]} cells
 * @param {number} size
 * @param {(cell: Shape) => HTMLImageElement | undefined} getImage
 */
export function paintPictures(context, camera, cells, size, getImage) {
  const { visibleBounds } = camera;
  usePanelCoordinates(context, camera);
  for (const cell of cells) {
    const image = intersects(cell.bounds, visibleBounds) && getImage(cell);
    if (image && image.complete)
      context.drawImage(image, cell.x - size / 2, cell.y - size / 2, size, size);
  }
}

/**
 * Draws all halos before any line, so that no halo erases the outline of a neighbor.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {{path: Path2D, width: number, color: string}[]} outlines Widths are in pixels.
 */
export function paintOutlines(context, camera, outlines) {
  usePanelCoordinates(context, camera);
  for (const isHalo of [true, false]) {
    for (const { path, width, color } of outlines) {
      context.strokeStyle = isHalo ? BACKGROUND : color;
      context.lineWidth = (isHalo ? width + 2 : width) / camera.scale;
      context.stroke(path);
    }
  }
}

/**
 * Fades everything below the canvas except for `shapes`.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Shape[]} shapes
 */
export function paintFadeMask(context, camera, shapes) {
  usePixelCoordinates(context);
  context.fillStyle = FADE_COLOR;
  context.fillRect(0, 0, camera.width, camera.height);
  usePanelCoordinates(context, camera);
  context.globalCompositeOperation = "destination-out";
  context.fillStyle = FOREGROUND;
  const { visibleBounds } = camera;
  for (const shape of shapes) {
    if (intersects(shape.bounds, visibleBounds)) context.fill(shape.path);
  }
  context.globalCompositeOperation = "source-over";
}
