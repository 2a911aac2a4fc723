// The search box and its list of matches.

import { createButton, createElement, createNote, setChildren } from "./dom.js";
import { formatCount } from "./format.js";
import { createExcerpt, describeAnnotations } from "./row-content.js";
import { createRowSearch } from "./row-search.js";

/** @import {Model} from "./model.js" */

const PAGE_LENGTH = 20;

/**
 * @param {Model} model
 * @param {(row: number, rows: number[]) => void} openRow
 */
export function createSearchBox(model, openRow) {
  const { rows } = model.page;
  const findRows = createRowSearch(rows);
  const placeholder = model.documentIndex
    ? "Search the documents"
    : `Find a ${model.page.world ? "country, region or row" : "row"}`;
  const input = createElement("input", {
    class: "som-search",
    type: "search",
    placeholder,
    "aria-label": placeholder,
  });
  const status = createElement("span", { class: "som-heading", role: "status" });
  const selectButton = createButton(
    { class: "som-link" },
    () => model.selectRows(model.matches),
    "Select all",
  );
  const list = createElement("div", { class: "som-matches" });
  const moreButton = createButton({ class: "som-link" }, appendPage, "Show more matches");

  /** @param {number} row */
  function openMatch(row) {
    model.selectUnitOfRow(row);
    openRow(row, model.matches);
  }

  function appendPage() {
    moreButton.remove();
    const start = list.childElementCount;
    list.append(
      ...model.matches.slice(start, start + PAGE_LENGTH).map((row) => {
        const src = rows.pictures?.[row];
        return createButton(
          { class: "som-match" },
          () => openMatch(row),
          src && createElement("img", { src, alt: "" }),
          createElement("b", {}, model.getRowName(row)),
          " ",
          createElement("span", { class: "som-muted" }, describeAnnotations(model, row)),
          model.texts && createNote(createExcerpt(model, model.texts[row])),
        );
      }),
    );
    if (list.childElementCount < model.matches.length) list.append(moreButton);
  }

  /** @param {string} query */
  function findMatches(query) {
    const ranked = model.documentIndex?.rank(query) ?? [];
    if (ranked.length === 0) return findRows(query);
    const named = rows.label?.indexOf(query) ?? -1;
    return named < 0 ? ranked : [named, ...ranked.filter((row) => row !== named)];
  }

  input.addEventListener("input", () => {
    const query = input.value.trim();
    model.setMatches(query, query ? findMatches(query) : []);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || model.matches.length === 0) return;
    // Otherwise the key would go on to activate the focused button of a dialog that it opens.
    event.preventDefault();
    openMatch(model.matches[0]);
  });
  model.subscribe(["matches"], () => {
    const count = model.matches.length;
    const scope = model.isSample
      ? ` in this page's sample of ${rows.number.length.toLocaleString("en-US")} of ${formatCount(rows.total, "row")}`
      : "";
    const result =
      model.documentIndex && count > 0
        ? `${formatCount(count, "document")} ranked by words and topics`
        : `${formatCount(count, "row")} found`;
    status.textContent = model.query && result + scope;
    selectButton.hidden = count === 0;
    setChildren(list);
    appendPage();
    list.scrollTop = 0;
  });
  const summary = createElement("div", { class: "som-match-summary" }, status, selectButton);
  return createElement("div", { class: "som-search-box" }, input, summary, list);
}
