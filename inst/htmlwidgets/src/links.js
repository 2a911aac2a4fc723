// Shares the selection with Shiny, and with other widgets through crosstalk.

/** @import {Model} from "./model.js" */
/** @import {CrosstalkGroup} from "./types.js" */

/**
 * Sets the inputs `<id>_units` and `<id>_rows`. R/plot-explore-shiny.R decodes them, and adds the
 * rows of the selected units that the page does not list.
 * @param {Model} model
 * @param {string} id
 */
export function linkToShiny(model, id) {
  model.subscribe(["selection"], () => {
    const { kind, units, rows } = model.selection;
    const {
      assignments,
      rows: { number },
    } = model.page;
    const isMapUnit = model.view.assignment === 0;
    const mapUnits = isMapUnit
      ? units
      : new Set(rows.flatMap((row) => assignments[0].unit[row] ?? []));
    Shiny.setInputValue(`${id}_units:somatlas.selection`, {
      numbers: [...mapUnits].map((unit) => unit + 1),
    });
    Shiny.setInputValue(
      `${id}_rows:somatlas.selection`,
      kind === "units"
        ? { id, assignment: model.view.assignment + 1, units: [...units].map((unit) => unit + 1) }
        : { numbers: rows.map((row) => number[row]) },
    );
  });
}

/**
 * A selection filters and selects the rows of the group's other widgets, and theirs apply here.
 * Returns a function that ends the link.
 * @param {Model} model
 * @param {CrosstalkGroup} group
 */
export function linkToCrosstalk(model, { name, keys, unit }) {
  const selectionHandle = new crosstalk.SelectionHandle(name);
  const filterHandle = new crosstalk.FilterHandle(name);
  const listedKeys = model.page.rows.number.map((number) => keys[number - 1]);
  let isReceiving = false;

  model.addEventListener("selection", () => {
    if (isReceiving) return;
    const { kind, units, rows } = model.selection;
    const selectedKeys =
      kind === "units" && model.view.assignment === 0
        ? keys.filter((_, row) => units.has(unit[row] ?? -1))
        : rows.map((row) => listedKeys[row]);
    for (const handle of [selectionHandle, filterHandle]) {
      if (model.hasSelection) handle.set(selectedKeys);
      else handle.clear();
    }
  });
  selectionHandle.on("change", ({ sender, value }) => {
    if (sender === selectionHandle) return;
    const selectedKeys = new Set(value);
    isReceiving = true;
    model.selectRows([...listedKeys.keys()].filter((row) => selectedKeys.has(listedKeys[row])));
    isReceiving = false;
    // Without a selection, there is no button that would remove the filter.
    if (!model.hasSelection) filterHandle.clear();
  });
  filterHandle.on("change", ({ value }) => {
    const visibleKeys = value && new Set(value);
    model.setFilter(visibleKeys ? (row) => visibleKeys.has(listedKeys[row]) : null);
  });
  return () => {
    selectionHandle.close();
    filterHandle.close();
  };
}
