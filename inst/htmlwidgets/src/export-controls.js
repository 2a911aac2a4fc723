// The row count of the selection, and the buttons that copy or save its rows.

import { describeRowCount, formatSelectionCode } from "./describe.js";
import { createButton, createElement, createNote } from "./dom.js";
import { formatDelimited } from "./export.js";
import { formatCount, truncateText } from "./format.js";

/** @import {Model} from "./model.js" */
/** @import {Column} from "./types.js" */

const MAX_SHOWN_CODE_LENGTH = 300;

/**
 * @param {Model} model
 * @param {Column[]} columns
 * @param {() => number[]} getRows Returns the table's rows in their current order.
 */
export function createExportControls(model, columns, getRows) {
  const { kind, rows, total } = model.selection;
  const isSample = kind === "rows" ? model.isSample : rows.length < total;
  const status = createElement("span", { class: "som-muted", role: "status" });
  const rowCount = getRows().length;
  const exported = `${isSample ? "a sample of " : ""}${formatCount(rowCount, "row")}`;

  /**
   * @param {string} text
   * @param {string} description
   */
  async function copyText(text, description) {
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = `Copied ${description}.`;
    } catch {
      status.textContent = "The browser denied access to the clipboard.";
    }
  }

  function saveCsv() {
    // The byte order mark makes Excel read the file as UTF-8.
    const blob = new Blob(["\ufeff", formatDelimited(columns, getRows(), ",")], {
      type: "text/csv",
    });
    const href = URL.createObjectURL(blob);
    createElement("a", { href, download: isSample ? "rows-sample.csv" : "rows.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    status.textContent = `Saved ${exported}.`;
  }

  const filterNote =
    rowCount < rows.length ? `, ${rowCount.toLocaleString("en-US")} after filtering` : "";
  const code = formatSelectionCode(model);
  const button = { class: "som-button" };
  const copyRows = () => copyText(formatDelimited(columns, getRows(), "\t"), exported);
  return createElement(
    "div",
    { class: "som-export" },
    createElement("span", { class: "som-heading som-count" }, describeRowCount(model) + filterNote),
    rowCount > 0 && createButton(button, copyRows, isSample ? "Copy sample" : "Copy"),
    rowCount > 0 && createButton(button, saveCsv, isSample ? "Save sample as CSV" : "Save as CSV"),
    status,
    isSample &&
      kind === "units" &&
      code &&
      createNote(
        "To get all rows in R: ",
        createElement("code", {}, truncateText(code, MAX_SHOWN_CODE_LENGTH)),
        " ",
        createButton({ class: "som-link" }, () => copyText(code, "the R code"), "Copy code"),
      ),
  );
}
