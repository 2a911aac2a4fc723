// The rows of the selection as a sortable table, with a gallery if they are images.

import { createButton, createElement, createNote, setChildren } from "./dom.js";
import { sortRows } from "./export.js";
import { createExportControls } from "./export-controls.js";
import { formatValue, truncateText } from "./format.js";

/** @import {Model} from "./model.js" */

const PAGE_LENGTH = 100;
const MAX_CELL_LENGTH = 120;

export class RowTable {
  element = createElement("div", { class: "som-rows" });
  #body = createElement("tbody");
  #gallery = createElement("div", { class: "som-gallery" });
  #moreButton = createButton({ class: "som-link" }, () => this.#appendPage(), "Show more rows");
  /** @type {number[]} */
  #rows = [];
  /** @type {{column: number, direction: 1 | -1} | null} */
  #order = null;
  #model;
  #columns;
  #headers;
  #scroller;
  #openRow;

  /**
   * @param {Model} model
   * @param {(row: number, rows: number[]) => void} openRow
   */
  constructor(model, openRow) {
    this.#model = model;
    this.#openRow = openRow;
    this.#columns = model.tableColumns;
    this.#headers = this.#columns.map(({ name }, column) =>
      createElement(
        "th",
        { scope: "col", class: this.#getCellClass(column) },
        createButton({}, () => this.#sortBy(column), name),
      ),
    );
    const head = createElement("thead", {}, createElement("tr", {}, ...this.#headers));
    this.#scroller = createElement(
      "div",
      { class: "som-scroller" },
      createElement("table", { "aria-label": "Selected rows" }, head, this.#body),
    );
    model.subscribe(["selection", "filter"], () => this.#showSelection());
    model.subscribe(["row"], () => this.#markCurrentRow());
  }

  #showSelection() {
    const model = this.#model;
    if (!model.hasSelection) return this.element.replaceChildren();
    this.#showFirstPage();
    const { note, pictures } = model.page.rows;
    setChildren(
      this.element,
      createExportControls(model, this.#columns, () => this.#rows),
      ...(this.#rows.length > 0
        ? [pictures && this.#gallery, this.#scroller, this.#moreButton]
        : []),
      note && createNote(note),
    );
  }

  #showFirstPage() {
    const { selection, filter } = this.#model;
    const rows = filter ? selection.rows.filter(filter) : selection.rows;
    this.#rows = this.#order
      ? sortRows(rows, this.#columns[this.#order.column].values, this.#order.direction)
      : rows;
    this.#body.replaceChildren();
    this.#gallery.replaceChildren();
    this.#appendPage();
    this.#scroller.scrollTop = this.#gallery.scrollTop = 0;
  }

  /** @param {number} column */
  #sortBy(column) {
    const direction = this.#order?.column === column && this.#order.direction === 1 ? -1 : 1;
    this.#order = { column, direction };
    for (const header of this.#headers) header.removeAttribute("aria-sort");
    this.#headers[column].setAttribute("aria-sort", direction === 1 ? "ascending" : "descending");
    this.#showFirstPage();
  }

  #appendPage() {
    const start = this.#body.rows.length;
    for (const row of this.#rows.slice(start, start + PAGE_LENGTH)) {
      const open = () => this.#openRow(row, this.#rows);
      const [label, ...texts] = this.#columns.map(({ values }) =>
        truncateText(formatValue(values[row]), MAX_CELL_LENGTH),
      );
      const line = createElement(
        "tr",
        {},
        createElement(
          "th",
          { scope: "row" },
          createElement("button", { type: "button" }, label || "\u2013"),
        ),
        ...texts.map((text, index) =>
          createElement("td", { class: this.#getCellClass(index + 1) }, text),
        ),
      );
      line.addEventListener("click", open);
      this.#body.append(line);
      const src = this.#model.page.rows.pictures?.[row];
      if (src)
        this.#gallery.append(
          createButton({}, open, createElement("img", { src, alt: this.#model.getRowName(row) })),
        );
    }
    this.#moreButton.hidden = this.#body.rows.length === this.#rows.length;
    this.#markCurrentRow();
  }

  /** @param {number} column */
  #getCellClass(column) {
    const { values, role } = this.#columns[column];
    if (role === "text") return "som-text-cell";
    return column > 0 && typeof values.find((value) => value !== null) === "number"
      ? "som-number"
      : "";
  }

  #markCurrentRow() {
    [...this.#body.rows].forEach((line, index) => {
      line.classList.toggle("som-current", this.#rows[index] === this.#model.currentRow);
    });
  }
}
