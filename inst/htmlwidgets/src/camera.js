// Converts between panel coordinates and CSS pixels, under zoom and pan.

/** @import {Panel} from "./types.js" */

const MARGIN_PIXELS = 4;

export class Camera {
  zoom = 1;
  width = 1;
  height = 1;

  /**
   * @param {Pick<Panel, "xlim" | "ylim">} panel
   * @param {number} maxZoom
   */
  constructor({ xlim, ylim }, maxZoom) {
    this.xlim = xlim;
    this.ylim = ylim;
    this.maxZoom = maxZoom;
    this.centerX = (xlim[0] + xlim[1]) / 2;
    this.centerY = (ylim[0] + ylim[1]) / 2;
  }

  /** Pixels per panel unit. */
  get scale() {
    const scaleX = (this.width - 2 * MARGIN_PIXELS) / (this.xlim[1] - this.xlim[0]);
    const scaleY = (this.height - 2 * MARGIN_PIXELS) / (this.ylim[1] - this.ylim[0]);
    return this.zoom * Math.max(Math.min(scaleX, scaleY), 1e-12);
  }

  get visibleBounds() {
    const [left, top] = this.toPanel(0, 0);
    const [right, bottom] = this.toPanel(this.width, this.height);
    return { left, top, right, bottom };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toPixels(x, y) {
    const { scale } = this;
    return [
      (x - this.centerX) * scale + this.width / 2,
      (y - this.centerY) * scale + this.height / 2,
    ];
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {[number, number]}
   */
  toPanel(x, y) {
    const { scale } = this;
    return [
      (x - this.width / 2) / scale + this.centerX,
      (y - this.height / 2) / scale + this.centerY,
    ];
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.width = width;
    this.height = height;
    this.panBy(0, 0);
  }

  /**
   * Zooms by `factor`, keeping the pixel (`x`, `y`) fixed.
   * @param {number} factor
   */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toPanel(x, y);
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), this.maxZoom);
    const [movedX, movedY] = this.toPixels(...anchor);
    this.panBy(x - movedX, y - movedY);
  }

  /**
   * Moves the picture by a number of pixels, but not out of view.
   * @param {number} dx
   * @param {number} dy
   */
  panBy(dx, dy) {
    const { scale } = this;
    const toRadius = (/** @type {number} */ length) => (length / 2 - MARGIN_PIXELS) / scale;
    this.centerX = clampCenter(this.centerX - dx / scale, this.xlim, toRadius(this.width));
    this.centerY = clampCenter(this.centerY - dy / scale, this.ylim, toRadius(this.height));
  }

  /**
   * Centers the panel point (`x`, `y`) unless it is in view already.
   * @param {number} x
   * @param {number} y
   */
  reveal(x, y) {
    const { left, top, right, bottom } = this.visibleBounds;
    if (x > left && x < right && y > top && y < bottom) return;
    this.panBy((this.centerX - x) * this.scale, (this.centerY - y) * this.scale);
  }
}

/**
 * @param {number} center
 * @param {[number, number]} limits
 * @param {number} radius Half of the visible length.
 */
function clampCenter(center, [low, high], radius) {
  if (2 * radius >= high - low) return (low + high) / 2;
  return Math.min(Math.max(center, low + radius), high - radius);
}
