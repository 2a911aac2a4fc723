// Converts layers to canvas paths, and finds shapes by position. Lengths are in panel coordinates.

/** @import {Panel, ShapeLayer} from "./types.js" */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Bounds */

/**
 * @typedef {object} Shape
 * @property {Path2D} path
 * @property {[number, number][]} vertices Empty for a circle.
 * @property {Bounds} bounds
 * @property {number} x The center of `bounds`.
 * @property {number} y
 * @property {number | null} unit
 * @property {number | null} row
 * @property {string | null} name
 * @property {boolean} isUncertain
 */

/**
 * Pairs each `layer` of `panel` with its `shapes`.
 * @param {Panel} panel
 */
export function prepareLayers(panel) {
  return panel.layers.map((layer) => ({
    layer,
    shapes: layer.kind === "text" ? [] : createShapes(layer),
  }));
}

/**
 * @param {ShapeLayer} layer
 * @returns {Shape[]}
 */
function createShapes(layer) {
  const outlines = layer.kind === "points" ? createCircles(layer) : createOutlines(layer);
  return outlines.map(({ path, vertices, bounds }, index) => ({
    path,
    vertices,
    bounds,
    x: (bounds.left + bounds.right) / 2,
    y: (bounds.top + bounds.bottom) / 2,
    unit: layer.unit?.[index] ?? null,
    row: layer.row?.[index] ?? null,
    name: layer.name?.[index] ?? null,
    isUncertain: layer.uncertain?.[index] ?? false,
  }));
}

/** @param {ShapeLayer} layer */
function createCircles({ x: xs, y: ys, radius }) {
  return xs.map((_, index) => {
    const [x, y] = [Number(xs[index]), Number(ys[index])];
    const path = new Path2D();
    path.arc(x, y, radius, 0, 2 * Math.PI);
    return { path, vertices: [], bounds: getSquareBounds(x, y, radius) };
  });
}

/** @param {ShapeLayer} layer */
function createOutlines({ x: xs, y: ys, kind }) {
  const outlines = [];
  for (let start = 0, end; (end = xs.indexOf(null, start)) >= 0; start = end + 1) {
    const path = new Path2D();
    const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    /** @type {[number, number][]} */
    const vertices = [];
    for (let index = start; index < end; index++) {
      const [x, y] = [Number(xs[index]), Number(ys[index])];
      vertices.push([x, y]);
      path.lineTo(x, y);
      bounds.left = Math.min(bounds.left, x);
      bounds.right = Math.max(bounds.right, x);
      bounds.top = Math.min(bounds.top, y);
      bounds.bottom = Math.max(bounds.bottom, y);
    }
    if (kind === "polygons") path.closePath();
    outlines.push({ path, vertices, bounds });
  }
  return outlines;
}

/**
 * @param {Bounds} a
 * @param {Bounds} b
 */
export function intersects(a, b) {
  return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @returns {Bounds}
 */
export function getSquareBounds(x, y, radius) {
  return { left: x - radius, top: y - radius, right: x + radius, bottom: y + radius };
}

/** @param {Shape[]} shapes */
export function combinePaths(shapes) {
  const path = new Path2D();
  for (const shape of shapes) path.addPath(shape.path);
  return path;
}

/**
 * Returns the edges that belong to exactly one of `cells`, which outline their union.
 * @param {Shape[]} cells
 */
export function traceBoundary(cells) {
  /** @type {Map<string, [number, number, number, number]>} */
  const edges = new Map();
  for (const { vertices } of cells) {
    vertices.forEach(([x0, y0], index) => {
      const [x1, y1] = vertices[(index + 1) % vertices.length];
      const key = `${Math.round(20 * (x0 + x1))} ${Math.round(20 * (y0 + y1))}`;
      if (!edges.delete(key)) edges.set(key, [x0, y0, x1, y1]);
    });
  }
  const path = new Path2D();
  for (const [x0, y0, x1, y1] of edges.values()) {
    path.moveTo(x0, y0);
    path.lineTo(x1, y1);
  }
  return path;
}

/**
 * Returns the nearest of `shapes` in a direction from `origin`, or `origin` if there is none.
 * @param {Shape[]} shapes
 * @param {Shape} origin
 * @param {[number, number]} direction A unit vector along an axis.
 */
export function findNextShape(shapes, origin, [dx, dy]) {
  let [nearest, minCost] = [origin, Infinity];
  for (const shape of shapes) {
    const forward = (shape.x - origin.x) * dx + (shape.y - origin.y) * dy;
    const lateral = (shape.x - origin.x) * dy + (shape.y - origin.y) * dx;
    // The last term breaks ties so that opposite keys undo each other on a hexagonal grid.
    const cost = forward + 1.5 * Math.abs(lateral) + 0.01 * lateral;
    if (forward > Math.abs(lateral) && cost < minCost) [nearest, minCost] = [shape, cost];
  }
  return nearest;
}
