// A dialog that shows one document in full, or one image enlarged.

import { describeUnit } from "./describe.js";
import { createButton, createElement, createHeading, createNote, setChildren } from "./dom.js";
import { describeAnnotations, markMatches } from "./row-content.js";

/** @import {Model} from "./model.js" */

export class Viewer {
  #content = createElement("div", { class: "som-viewer-content", tabindex: "0", autofocus: "" });
  #previousButton = createButton(
    { class: "som-button" },
    () => this.#show(this.#position - 1),
    "Previous",
  );
  #nextButton = createButton({ class: "som-button" }, () => this.#show(this.#position + 1), "Next");
  /** @type {number[]} */
  #rows = [];
  #position = 0;
  #model;

  /** @param {Model} model */
  constructor(model) {
    this.#model = model;
    const closeButton = createButton({ class: "som-button" }, () => this.element.close(), "Close");
    const toolbar = createElement(
      "div",
      { class: "som-viewer-toolbar" },
      this.#previousButton,
      this.#nextButton,
      closeButton,
    );
    /** @type {HTMLDialogElement} */
    this.element = createElement(
      "dialog",
      { class: "som-viewer", closedby: "any" },
      toolbar,
      this.#content,
    );
  }

  /**
   * @param {number} row
   * @param {number[]} rows The list to step through, which includes `row`.
   */
  open(row, rows) {
    this.#rows = rows;
    this.element.showModal();
    this.#show(rows.indexOf(row));
  }

  /** @param {number} position */
  #show(position) {
    const model = this.#model;
    const row = this.#rows[position];
    const [name, unit] = [model.getRowName(row), model.assignment.unit[row]];
    const src = model.page.rows.pictures?.[row];
    this.#position = position;
    this.#previousButton.disabled = position === 0;
    this.#nextButton.disabled = position === this.#rows.length - 1;
    this.element.setAttribute("aria-label", name);
    setChildren(
      this.#content,
      createHeading(name),
      createNote(
        [describeAnnotations(model, row), unit !== null && describeUnit(model, unit)]
          .filter(Boolean)
          .join(" \u00b7 "),
      ),
      src && createElement("img", { src, alt: name }),
      model.texts &&
        createElement("div", { class: "som-document" }, markMatches(model, model.texts[row])),
      model.texts?.[row].endsWith("\u2026") &&
        createNote("This page holds only the start of a long document."),
    );
    this.#content.scrollTop = 0;
    if (model.selection.rows.includes(row)) model.setCurrentRow(row);
  }
}
