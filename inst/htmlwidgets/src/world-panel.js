// Draws the model's countries or regions on a PanelCanvas.

import { describeShape } from "./describe.js";
import { getOutlinedMatches, MATCH_COLOR } from "./highlights.js";
import { FOREGROUND, paintOutlines, paintShapes } from "./paint.js";
import { PanelCanvas } from "./panel-canvas.js";
import { combinePaths, prepareLayers } from "./shapes.js";

/** @import {Model} from "./model.js" */
/** @import {PanelHandlers} from "./panel-canvas.js" */
/** @import {Shape} from "./shapes.js" */
/** @import {Panel} from "./types.js" */

/**
 * @param {Model} model
 * @param {Panel} world
 * @param {PanelHandlers} handlers
 */
export function createWorldPanel(model, world, handlers) {
  const layers = prepareLayers(world);
  const locations = layers.flatMap(({ shapes }) => shapes).filter((shape) => shape.name !== null);
  for (const shape of locations)
    shape.unit = model.page.assignments[0].unit[shape.row ?? -1] ?? null;
  const isCurrent = (/** @type {Shape} */ { row, name }) =>
    row === null ? name === model.emptyLocation : row === model.currentRow;

  const panel = new PanelCanvas(world, {
    name: "World map",
    targets: locations,
    maxZoom: 40,
    paintPicture(context) {
      const { colors, fill } = model.view;
      for (const { layer, shapes } of layers) {
        if (layer.kind === "text") continue;
        paintShapes(context, panel.camera, layer, shapes, ({ unit }) =>
          unit === null ? layer.fill : colors[fill[unit]],
        );
      }
    },
    paintSelection(context) {
      const combineRows = (/** @type {number[]} */ rows) => {
        const rowSet = new Set(rows);
        return combinePaths(locations.filter((shape) => rowSet.has(shape.row ?? -1)));
      };
      paintOutlines(context, panel.camera, [
        { path: combineRows(model.selection.rows), width: 1, color: FOREGROUND },
        { path: combineRows(getOutlinedMatches(model)), width: 1.5, color: MATCH_COLOR },
        { path: combinePaths(locations.filter(isCurrent)), width: 2.5, color: FOREGROUND },
      ]);
    },
    describe: (shape) => describeShape(model, shape),
    ...handlers,
  });
  model.subscribe(["view"], () => panel.invalidate(["picture"]));
  model.subscribe(["row", "matches"], () => panel.invalidate(["selection"]));
  return panel;
}
