// Draws thousands of small cells as one bitmap, which is faster than filling each as a polygon.

import { createElement } from "./dom.js";
import { usePanelCoordinates } from "./paint.js";

/** @import {Camera} from "./camera.js" */
/** @import {Shape} from "./shapes.js" */
/** @import {Panel} from "./types.js" */

const MAX_PIXELS_PER_CELL = 10;
const MAX_PIXEL_COUNT = 2e6;
const MAX_MAGNIFICATION = 1.5;

export class CellRaster {
  #width;
  #height;
  #resolution;
  #cells;
  /** Reused by each bitmap, to avoid garbage collection within a frame. */
  #image;
  /** The 1-based index of the cell at each pixel, or 0. */
  #cellIndices;

  /**
   * @param {Panel} panel Its limits start at 0.
   * @param {Shape[]} cells Convex polygons.
   */
  constructor({ xlim, ylim }, cells) {
    this.#resolution = Math.min(
      MAX_PIXELS_PER_CELL,
      Math.sqrt(MAX_PIXEL_COUNT / (xlim[1] * ylim[1])),
    );
    this.#width = Math.ceil(xlim[1] * this.#resolution);
    this.#height = Math.ceil(ylim[1] * this.#resolution);
    this.#cells = cells;
    this.#image = new ImageData(this.#width, this.#height);
    this.#cellIndices = new Uint32Array(this.#width * this.#height);
    cells.forEach((cell, index) => this.#scanPolygon(cell, index + 1));
  }

  /**
   * Whether a bitmap would look sharp at the camera's scale.
   * @param {Camera} camera
   */
  isSharpAt(camera) {
    return camera.scale <= MAX_MAGNIFICATION * this.#resolution;
  }

  /** @param {(cell: Shape) => string} getColor Returns "#RRGGBB" or "#RRGGBBAA". */
  createBitmap(getColor) {
    const palette = new Uint32Array(this.#cells.length + 1);
    const paletteBytes = new DataView(palette.buffer);
    this.#cells.forEach((cell, index) => {
      paletteBytes.setUint32(4 * (index + 1), parseInt(getColor(cell).slice(1).padEnd(8, "F"), 16));
    });
    const image = this.#image;
    const [pixels, cellIndices] = [new Uint32Array(image.data.buffer), this.#cellIndices];
    for (let pixel = 0; pixel < pixels.length; pixel++) pixels[pixel] = palette[cellIndices[pixel]];
    const bitmap = createElement("canvas", {
      width: String(this.#width),
      height: String(this.#height),
    });
    bitmap.getContext("2d")?.putImageData(image, 0, 0);
    return bitmap;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {HTMLCanvasElement} bitmap From createBitmap().
   */
  paint(context, camera, bitmap) {
    usePanelCoordinates(context, camera);
    context.drawImage(
      bitmap,
      0,
      0,
      this.#width / this.#resolution,
      this.#height / this.#resolution,
    );
  }

  /**
   * Sets the pixels whose centers are inside a polygon to `value`.
   * @param {Shape} polygon
   * @param {number} value
   */
  #scanPolygon({ vertices, bounds }, value) {
    const toPixel = (/** @type {number} */ coordinate) => Math.round(coordinate * this.#resolution);
    for (let row = toPixel(bounds.top); row < toPixel(bounds.bottom); row++) {
      const y = (row + 0.5) / this.#resolution;
      let [left, right] = [bounds.right, bounds.left];
      vertices.forEach(([x0, y0], index) => {
        const [x1, y1] = vertices[(index + 1) % vertices.length];
        if (y0 < y === y1 < y) return;
        const x = x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
        left = Math.min(left, x);
        right = Math.max(right, x);
      });
      this.#cellIndices.fill(
        value,
        row * this.#width + toPixel(left),
        row * this.#width + toPixel(right),
      );
    }
  }
}
