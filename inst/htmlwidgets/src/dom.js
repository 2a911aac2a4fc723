// Creates elements. Users' text enters the page only as text nodes and attribute values.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  setChildren(element, ...children);
  return element;
}

/**
 * Replaces the children of `element`, skipping those that are empty.
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @param {Record<string, string>} attributes
 * @param {(event: MouseEvent) => void} onClick
 * @param {Child[]} children
 */
export function createButton(attributes, onClick, ...children) {
  const button = createElement("button", { type: "button", ...attributes }, ...children);
  button.addEventListener("click", onClick);
  return button;
}

/** @param {Child[]} children */
export function createNote(...children) {
  return createElement("div", { class: "som-muted" }, ...children);
}

/** @param {string} text */
export function createHeading(text) {
  return createElement("div", { class: "som-heading" }, text);
}
