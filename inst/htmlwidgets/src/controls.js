// The view menu, and the controls that decide what a click selects.

import { describeCluster, findSelectedClusters } from "./describe.js";
import { createButton, createElement } from "./dom.js";
import { createSwatch } from "./legend.js";

/** @import {Model} from "./model.js" */
/** @import {Shape} from "./shapes.js" */

export class Controls {
  #clusterCheckbox = createElement("input", { type: "checkbox", class: "som-by-cluster" });
  #additiveCheckbox = createElement("input", { type: "checkbox", class: "som-additive" });
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    this.element = createElement(
      "div",
      { class: "som-controls" },
      createElement("label", {}, "View", createViewMenu(model)),
      model.page.clusters && createElement("label", {}, this.#clusterCheckbox, "Select clusters"),
      createElement("label", {}, this.#additiveCheckbox, "Add to selection"),
    );
    this.clusterList = this.#createClusterList();
  }

  /**
   * Applies a click on `shape`, or on the background if it is null.
   * @param {Shape | null} shape
   * @param {boolean} hasModifierKey
   */
  selectShape(shape, hasModifierKey) {
    const model = this.#model;
    if (shape === null) return hasModifierKey || model.selectUnits([]);
    const { unit, row, name } = shape;
    if (unit === null)
      return row === null ? model.selectEmptyLocation(name ?? "") : model.selectRows([row]);
    const { clusters } = model;
    const units =
      clusters && this.#clusterCheckbox.checked
        ? model.getClusterUnits(clusters.ofUnit[unit])
        : [unit];
    return this.#selectUnits(units, hasModifierKey, row);
  }

  /**
   * @param {number[]} units
   * @param {boolean} hasModifierKey
   * @param {number | null} row
   */
  #selectUnits(units, hasModifierKey, row = null) {
    if (hasModifierKey || this.#additiveCheckbox.checked) this.#model.toggleUnits(units);
    else this.#model.selectUnits(units, row);
  }

  #createClusterList() {
    const model = this.#model;
    const buttons = (model.page.clusters?.colors ?? []).map((color, cluster) =>
      createButton(
        { class: "som-button" },
        (event) =>
          this.#selectUnits(
            model.getClusterUnits(cluster),
            event.shiftKey || event.ctrlKey || event.metaKey,
          ),
        createSwatch(color),
        describeCluster(model, cluster),
      ),
    );
    const list = createElement(
      "div",
      { class: "som-clusters", role: "group", "aria-label": "Select a cluster" },
      ...buttons,
    );
    model.subscribe(["selection", "assignment"], () => {
      const selected = new Set(findSelectedClusters(model));
      buttons.forEach((button, cluster) =>
        button.setAttribute("aria-pressed", String(selected.has(cluster))),
      );
      list.hidden = !model.clusters;
    });
    return list;
  }
}

/** @param {Model} model */
function createViewMenu(model) {
  const { views, initialView } = model.page;
  const groups = Map.groupBy(views.keys(), (index) => views[index].group);
  const menu = createElement(
    "select",
    { class: "som-menu" },
    ...[...groups].map(([label, indices]) =>
      createElement(
        "optgroup",
        { label },
        ...indices.map((index) => new Option(views[index].name, String(index))),
      ),
    ),
  );
  menu.value = String(initialView);
  menu.addEventListener("change", () => model.setView(Number(menu.value)));
  return menu;
}
