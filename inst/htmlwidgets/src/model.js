// The state of an explorer, without any DOM. It dispatches "view", "assignment", "selection",
// "matches" and "filter" events when those change, and "row" after any change of the selection or
// the current row.

/** @import {DocumentIndex} from "./document-index.js" */
/** @import {Column, Page} from "./types.js" */

/**
 * @typedef {object} Selection
 * @property {"units" | "rows"} kind Whether whole units or single rows were selected.
 * @property {Set<number>} units The selected units, or those of the selected rows.
 * @property {number[]} rows The listed rows in the selection.
 * @property {number} total The count of all its rows, listed or not.
 */

export class Model extends EventTarget {
  /** @type {Selection} */
  selection = { kind: "units", units: new Set(), rows: [], total: 0 };
  /** @type {number | null} The row whose own values are shown. */
  currentRow = null;
  /** @type {string | null} A selected country or region that has no row. */
  emptyLocation = null;
  /** @type {number[]} The rows that the search found, best first. */
  matches = [];
  query = "";
  /** @type {((row: number) => boolean) | null} From other widgets. */
  filter = null;

  /**
   * @param {Page} page
   * @param {string[] | null} texts Of the listed documents.
   * @param {DocumentIndex | null} documentIndex
   */
  constructor(page, texts = null, documentIndex = null) {
    super();
    this.page = page;
    this.texts = texts;
    this.documentIndex = documentIndex;
    this.view = page.views[page.initialView];
    this.isSample = page.rows.number.length < page.rows.total;
  }

  get assignment() {
    return this.page.assignments[this.view.assignment];
  }

  /** The clusters, unless the view shows another map. */
  get clusters() {
    return this.view.assignment === 0 ? this.page.clusters : null;
  }

  get hasSelection() {
    return this.selection.units.size > 0 || this.selection.rows.length > 0;
  }

  /** @returns {Column[]} */
  get tableColumns() {
    const { rows, clusters, assignments } = this.page;
    const units = assignments[0].unit;
    const getColumns = (/** @type {string} */ role) =>
      rows.columns.filter((column) => column.role === role);
    return [
      { name: rows.labelName, values: rows.label ?? rows.number },
      ...(rows.location && rows.aliases ? [{ name: "Country", values: rows.location }] : []),
      ...getColumns("annotation"),
      ...(this.texts ? [{ name: "Text", values: this.texts, role: "text" }] : []),
      { name: "Unit", values: units.map((unit) => (unit === null ? null : unit + 1)) },
      ...(clusters
        ? [
            {
              name: "Cluster",
              values: units.map((unit) =>
                unit === null ? null : clusters.names[clusters.ofUnit[unit]],
              ),
            },
          ]
        : []),
      ...getColumns("trained"),
    ];
  }

  /** @param {number} row */
  getRowName(row) {
    const { label, location, number } = this.page.rows;
    const name = label?.[row] ?? `Row ${number[row]}`;
    return location?.[row] && location[row] !== name ? `${location[row]} (${name})` : name;
  }

  /** @param {number} cluster */
  getClusterUnits(cluster) {
    return (
      this.page.clusters?.ofUnit.flatMap((other, unit) => (other === cluster ? unit : [])) ?? []
    );
  }

  /** @param {number} index */
  setView(index) {
    const previousAssignment = this.assignment;
    this.view = this.page.views[index];
    this.#emit("view");
    if (this.assignment === previousAssignment) return;
    this.#emit("assignment");
    // The same rows have other units on another map.
    if (this.hasSelection) this.selectRows(this.selection.rows);
  }

  /**
   * @param {Iterable<number>} units
   * @param {number | null} currentRow
   */
  selectUnits(units, currentRow = null) {
    const selected = new Set(units);
    const { unit, counts } = this.assignment;
    const rows = [...unit.keys()].filter((row) => selected.has(unit[row] ?? -1));
    const total = [...selected].reduce((sum, index) => sum + counts[index], 0);
    this.#select({ kind: "units", units: selected, rows, total }, currentRow);
  }

  /**
   * Removes `units` from the selection if it has them all, and otherwise adds them.
   * @param {number[]} units
   */
  toggleUnits(units) {
    const current = this.selection.kind === "units" ? this.selection.units : new Set();
    const toggled = new Set(units);
    this.selectUnits(
      toggled.isSubsetOf(current) ? current.difference(toggled) : current.union(toggled),
    );
  }

  /** @param {number[]} rows */
  selectRows(rows) {
    const units = new Set(rows.flatMap((row) => this.assignment.unit[row] ?? []));
    this.#select(
      { kind: "rows", units, rows, total: rows.length },
      rows.length === 1 ? rows[0] : null,
    );
  }

  /**
   * Makes `row` the current row, and selects its unit.
   * @param {number} row
   */
  selectUnitOfRow(row) {
    const unit = this.assignment.unit[row];
    if (unit === null) this.selectRows([row]);
    else this.selectUnits([unit], row);
  }

  /** @param {string} name */
  selectEmptyLocation(name) {
    this.#select({ kind: "units", units: new Set(), rows: [], total: 0 }, null, name);
  }

  /** @param {number} row */
  setCurrentRow(row) {
    this.#select(this.selection, row);
  }

  /**
   * @param {string} query
   * @param {number[]} matches
   */
  setMatches(query, matches) {
    this.query = query;
    this.matches = matches;
    this.#emit("matches");
  }

  /** @param {Model["filter"]} filter */
  setFilter(filter) {
    this.filter = filter;
    this.#emit("filter");
  }

  /**
   * @param {string[]} types
   * @param {() => void} listener Also called once now.
   */
  subscribe(types, listener) {
    for (const type of types) this.addEventListener(type, listener);
    listener();
  }

  /**
   * @param {Selection} selection
   * @param {number | null} currentRow
   * @param {string | null} emptyLocation
   */
  #select(selection, currentRow, emptyLocation = null) {
    const hasChanged = selection !== this.selection;
    Object.assign(this, { selection, currentRow, emptyLocation });
    if (hasChanged) this.#emit("selection");
    this.#emit("row");
  }

  /** @param {string} type */
  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
