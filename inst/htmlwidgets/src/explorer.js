// Assembles the parts of an explorer around one model.

import { Controls } from "./controls.js";
import { describeSelection } from "./describe.js";
import { createProfileTable, ValueTable } from "./details.js";
import { createButton, createElement, createNote, setChildren } from "./dom.js";
import { GridPanel } from "./grid-panel.js";
import { createLegend } from "./legend.js";
import { RowTable } from "./row-table.js";
import { createSearchBox } from "./search-box.js";
import { Viewer } from "./viewer.js";
import { createWorldPanel } from "./world-panel.js";

/** @import {Model} from "./model.js" */
/** @import {PanelHandlers} from "./panel-canvas.js" */
/** @import {Shape} from "./shapes.js" */

export class Explorer {
  #valueTable;

  /** @param {Model} model */
  constructor(model) {
    const { world, rows } = model.page;
    const controls = new Controls(model);
    const viewer = model.texts || rows.pictures ? new Viewer(model) : null;
    /** @type {(row: number, rows: number[]) => void} */
    const openRow = (row, list) => (viewer ? viewer.open(row, list) : model.setCurrentRow(row));
    /** @type {PanelHandlers} */
    const handlers = {
      onHover: (shape) => this.#showHovered(shape),
      onSelect: (shape, hasModifierKey) => controls.selectShape(shape, hasModifierKey),
    };
    this.model = model;
    this.grid = new GridPanel(model, handlers).canvas;
    this.world = world && createWorldPanel(model, world, handlers);
    this.#valueTable = new ValueTable(model);
    model.subscribe(["row", "view"], () => this.#showValues(null));

    const stage = createElement(
      "div",
      { class: world ? "som-stage som-with-world" : "som-stage" },
      createTitle(model),
      this.grid.element,
      createLegend(model),
      this.world?.element,
    );
    const side = createElement(
      "div",
      { class: "som-side" },
      controls.clusterList,
      createSelectionHeading(model),
      createElement(
        "div",
        { class: "som-details" },
        this.#valueTable.element,
        createProfileTable(model),
      ),
      new RowTable(model, openRow).element,
    );
    const search = rows.number.length > 0 && createSearchBox(model, openRow);
    this.element = createElement(
      "div",
      { class: "som-explorer" },
      createElement("div", { class: "som-layout" }, controls.element, search, stage, side),
      viewer?.element,
    );
  }

  /** @param {Shape | null} shape */
  #showHovered(shape) {
    const isSameUnit = (/** @type {Shape} */ other) =>
      other.unit !== null && other.unit === shape?.unit;
    this.grid.outlineHovered(this.grid.targets.filter(isSameUnit));
    this.world?.outlineHovered(
      this.world.targets.filter((other) =>
        shape?.name ? other.name === shape.name : isSameUnit(other),
      ),
    );
    // With a selection, the table stays on it, so that the rows below do not move.
    if (!this.model.hasSelection) this.#showValues(shape);
  }

  /** @param {Shape | null} hovered */
  #showValues(hovered) {
    const {
      currentRow,
      selection: { units },
      assignment,
    } = this.model;
    if (hovered) this.#valueTable.showValues(hovered.unit, hovered.row);
    else if (currentRow !== null)
      this.#valueTable.showValues(assignment.unit[currentRow], currentRow);
    else this.#valueTable.showValues(units.size === 1 ? [...units][0] : null, null);
  }
}

/** @param {Model} model */
function createTitle(model) {
  const element = createElement("div", { class: "som-head" });
  model.subscribe(["view"], () => {
    const { title, subtitle } = model.view;
    setChildren(element, createElement("div", { class: "som-title" }, title), createNote(subtitle));
  });
  return element;
}

/** @param {Model} model */
function createSelectionHeading(model) {
  const status = createElement("span", { role: "status" });
  const clearButton = createButton(
    { class: "som-link" },
    () => model.selectUnits([]),
    "Clear selection",
  );
  model.subscribe(["selection"], () => {
    const { hasSelection, emptyLocation } = model;
    const hint = emptyLocation
      ? `${emptyLocation} has no data.`
      : "Click or tap a cell to see its rows.";
    status.textContent = hasSelection ? describeSelection(model) : hint;
    status.className = hasSelection || emptyLocation ? "som-title" : "som-muted";
    clearButton.hidden = !hasSelection;
  });
  return createElement("div", { class: "som-selection" }, status, clearButton);
}
