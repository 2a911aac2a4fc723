// Draws the model's grid on a PanelCanvas.

import { CellRaster } from "./cell-raster.js";
import { describeShape } from "./describe.js";
import { getOutlinedMatches, MATCH_COLOR } from "./highlights.js";
import {
  FADE_COLOR,
  FOREGROUND,
  paintFadeMask,
  paintOutlines,
  paintPictures,
  paintShapes,
} from "./paint.js";
import { paintCaptions, paintLabels } from "./paint-text.js";
import { PanelCanvas } from "./panel-canvas.js";
import { combinePaths, prepareLayers, traceBoundary } from "./shapes.js";

/** @import {Model} from "./model.js" */
/** @import {PanelHandlers} from "./panel-canvas.js" */
/** @import {Shape} from "./shapes.js" */

const MIN_RASTERIZED_CELLS = 2500;
const TRANSPARENT = "#00000000";

export class GridPanel {
  #model;
  #layers;
  #cells;
  #raster;
  /** @type {HTMLCanvasElement | undefined} Of the current view. */
  #viewBitmap;
  /** @type {HTMLCanvasElement | undefined} Of the current selection. */
  #maskBitmap;
  /** @type {HTMLImageElement[]} By row. */
  #images = [];
  /** @type {Shape[]} */
  #selectedCells = [];
  #selectionPath = new Path2D();
  #matchPath = new Path2D();

  /**
   * @param {Model} model
   * @param {PanelHandlers} handlers
   */
  constructor(model, handlers) {
    const { grid } = model.page;
    this.#model = model;
    this.#layers = prepareLayers(grid);
    this.#cells = this.#layers.flatMap(({ layer, shapes }) =>
      layer.kind === "polygons" ? shapes : [],
    );
    this.#raster =
      this.#cells.length > MIN_RASTERIZED_CELLS ? new CellRaster(grid, this.#cells) : null;
    this.canvas = new PanelCanvas(grid, {
      name: "Grid",
      targets: this.#cells,
      maxZoom: Math.max(4, grid.xlim[1] / 2, grid.ylim[1] / 2),
      paintPicture: (context) => this.#paintPicture(context),
      paintSelection: (context) => this.#paintSelection(context),
      describe: (shape) => describeShape(model, shape),
      ...handlers,
    });
    model.subscribe(["view"], () => {
      this.#viewBitmap = undefined;
      this.canvas.invalidate(["picture"]);
    });
    model.subscribe(["selection"], () => this.#updateSelection());
    model.subscribe(["assignment", "matches"], () => this.#updateMatches());
  }

  #updateSelection() {
    const { units } = this.#model.selection;
    this.#selectedCells = this.#cells.filter((cell) => units.has(Number(cell.unit)));
    this.#selectionPath = traceBoundary(this.#selectedCells);
    this.#maskBitmap = undefined;
    if (units.size === 1) this.canvas.reveal(this.#selectedCells[0]);
    this.canvas.invalidate(["selection"]);
  }

  #updateMatches() {
    const units = new Set(
      getOutlinedMatches(this.#model).map((row) => this.#model.assignment.unit[row]),
    );
    this.#matchPath = combinePaths(this.#cells.filter((cell) => units.has(cell.unit)));
    this.canvas.invalidate(["selection"]);
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintPicture(context) {
    const { view, page } = this.#model;
    const { camera, note } = this.canvas;
    const getFill = (/** @type {Shape} */ cell) => view.colors[view.fill[Number(cell.unit)]];
    const getTextColor = (/** @type {number} */ unit) => view.textColors[view.fill[unit]];
    if (this.#raster?.isSharpAt(camera)) {
      this.#raster.paint(
        context,
        camera,
        (this.#viewBitmap ??= this.#raster.createBitmap(getFill)),
      );
    } else {
      for (const { layer, shapes } of this.#layers) {
        if (layer.kind === "polygons") paintShapes(context, camera, layer, shapes, getFill);
      }
    }
    if (view.pictureSize)
      paintPictures(context, camera, this.#cells, view.pictureSize, (cell) => this.#getImage(cell));
    let hasHiddenLabels = false;
    // Borders and labels describe the map itself, not a feature map.
    for (const { layer, shapes } of view.assignment === 0 ? this.#layers : []) {
      if (layer.kind === "text") {
        if (!paintLabels(context, camera, layer, getTextColor)) hasHiddenLabels = true;
      } else if (layer.kind !== "polygons") {
        paintShapes(context, camera, layer, shapes, ({ unit }) =>
          unit === null ? null : getTextColor(unit),
        );
      }
    }
    paintCaptions(context, camera, [...page.grid.captions, ...(view.captions ?? [])]);
    note.textContent = hasHiddenLabels ? "Zoom in to see the labels" : "";
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintSelection(context) {
    const { camera } = this.canvas;
    const { units } = this.#model.selection;
    if (units.size > 1 && this.#raster?.isSharpAt(camera)) {
      this.#maskBitmap ??= this.#raster.createBitmap((cell) =>
        units.has(Number(cell.unit)) ? TRANSPARENT : FADE_COLOR,
      );
      this.#raster.paint(context, camera, this.#maskBitmap);
    } else if (units.size > 1) {
      paintFadeMask(context, camera, this.#selectedCells);
    }
    paintOutlines(context, camera, [
      { path: this.#matchPath, width: 2, color: MATCH_COLOR },
      {
        path: this.#selectionPath,
        width: Math.min(Math.max(camera.scale / 8, 2), 3.5),
        color: FOREGROUND,
      },
    ]);
  }

  /** @param {Shape} cell */
  #getImage(cell) {
    const row = this.#model.view.pictureRows?.[Number(cell.unit)] ?? -1;
    const src = this.#model.page.rows.pictures?.[row];
    const onload = () => this.canvas.invalidate(["picture"]);
    if (src) this.#images[row] ??= Object.assign(new Image(), { src, onload });
    return this.#images[row];
  }
}
