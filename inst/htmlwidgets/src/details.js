// Small tables that summarize the selection: a unit's values beside a row's own, and the profile.

import { createButton, createElement, createHeading, setChildren } from "./dom.js";
import { formatMean, formatValue } from "./format.js";
import { computeProfile } from "./profile.js";

/** @import {Child} from "./dom.js" */
/** @import {Model} from "./model.js" */

const COLLAPSED_LINE_COUNT = 7;
const MAX_BAR_EFFECT = 3;

class SummaryTable {
  #isExpanded = false;

  /** @param {string} className */
  constructor(className) {
    this.element = createElement("div", { class: `som-summary ${className}` });
  }

  /**
   * @param {string} title
   * @param {string[]} headers
   * @param {Child[][]} lines The cells of each line. With no lines, nothing is shown.
   */
  show(title, headers, lines) {
    if (lines.length === 0) return this.element.replaceChildren();
    const body = createElement("tbody");
    const toggle = createButton({ class: "som-link" }, () => {
      this.#isExpanded = !this.#isExpanded;
      showLines();
    });
    const showLines = () => {
      toggle.textContent = this.#isExpanded ? "Show fewer" : `Show all ${lines.length}`;
      setChildren(
        body,
        ...lines
          .slice(0, this.#isExpanded ? Infinity : COLLAPSED_LINE_COUNT)
          .map(([name, ...cells]) =>
            createElement(
              "tr",
              {},
              createElement("th", { scope: "row" }, name),
              ...cells.map((cell) => createElement("td", {}, cell)),
            ),
          ),
      );
    };
    showLines();
    const head = createElement(
      "tr",
      {},
      ...headers.map((header) => createElement("th", { scope: "col" }, header)),
    );
    const table = createElement(
      "table",
      { "aria-label": title },
      createElement("thead", {}, head),
      body,
    );
    setChildren(
      this.element,
      createHeading(title),
      table,
      lines.length > COLLAPSED_LINE_COUNT && toggle,
    );
  }
}

/** The values of a unit, and of a row in it. */
export class ValueTable extends SummaryTable {
  /** @param {Model} model */
  constructor(model) {
    super("som-values");
    this.model = model;
  }

  /**
   * @param {number | null} unit
   * @param {number | null} row
   */
  showValues(unit, row) {
    const { page, view: currentView } = this.model;
    const columns = row === null ? [] : page.rows.columns;
    const views = page.views.filter(
      (view) => view.value && view.assignment === currentView.assignment,
    );
    const entries = [
      ...views.map((view) => ({ view, name: view.name, column: columns[view.column ?? -1] })),
      ...columns
        .filter((_, index) => !views.some((view) => view.column === index))
        .map((column) => ({ view: null, name: column.name, column })),
    ];
    // The current view comes first if it is a column, and summaries such as the U-matrix last.
    const getRank = (/** @type {typeof entries[number]} */ { view }) => {
      if (view?.group === "Views") return 3;
      return view === currentView ? 0 : view ? 1 : 2;
    };
    const hasOwnValues = row !== null && columns.length > 0;
    const lines =
      unit === null
        ? []
        : entries
            .sort((a, b) => getRank(a) - getRank(b))
            .map(({ view, name, column }) => [
              name,
              ...(hasOwnValues ? [column && formatValue(column.values[row])] : []),
              view && formatValue(view.value?.[unit]),
            ]);
    const ownHeaders = hasOwnValues ? [page.rows.label?.[row] ?? this.model.getRowName(row)] : [];
    const title = hasOwnValues
      ? `${this.model.getRowName(row)} and its unit`
      : "Values of the unit";
    this.show(title, ["Variable", ...ownHeaders, `Unit ${(unit ?? 0) + 1}`], lines);
  }
}

/** @param {Model} model */
export function createProfileTable(model) {
  const table = new SummaryTable("som-profile");
  model.subscribe(["selection"], () => {
    const { kind, units } = model.selection;
    const variables = kind === "units" && model.view.assignment === 0 ? model.page.profile : [];
    const lines = computeProfile(variables, units, model.assignment.counts).map(
      ({ variable, mean, effect }) => [
        variable.name,
        formatMean(mean, variable.deviation),
        formatMean(variable.overall, variable.deviation),
        createEffectBar(effect),
      ],
    );
    table.show("Profile of the selection", ["Variable", "Mean", "Overall", "Difference"], lines);
  });
  return table.element;
}

/** @param {number} effect In standard deviations. */
function createEffectBar(effect) {
  const description = `${effect > 0 ? "+" : ""}${effect.toFixed(1)} standard deviations`;
  const bar = createElement("span", { class: effect > 0 ? "som-positive" : "som-negative" });
  bar.style.width = `${50 * Math.min(Math.abs(effect) / MAX_BAR_EFFECT, 1)}%`;
  return createElement(
    "span",
    { class: "som-effect", role: "img", title: description, "aria-label": description },
    bar,
  );
}
