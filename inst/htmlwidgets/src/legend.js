// The legend of the current view.

import { createElement, createNote, setChildren } from "./dom.js";
import { formatMean } from "./format.js";

/** @import {Model} from "./model.js" */
/** @import {Ramp, View} from "./types.js" */

const MAX_TICK_CHARACTERS = 36;

/** @param {Model} model */
export function createLegend(model) {
  const element = createElement("div", { class: "som-legend" });
  model.subscribe(["view"], () => {
    const { title, ramp, keys } = model.view.legend;
    setChildren(
      element,
      title && createElement("div", { class: "som-legend-title" }, title),
      ramp && createRamp(ramp),
      ...keys.map(({ label, fill, mark }) =>
        createElement("span", { class: "som-key" }, createSwatch(fill, mark), label),
      ),
      ramp?.beyond.includes(true) && createNote(describeClipping(ramp, model.view)),
    );
  });
  return element;
}

/**
 * @param {string} color
 * @param {string} mark
 */
export function createSwatch(color, mark = "box") {
  const swatch = createElement("span", { class: `som-swatch som-${mark}` });
  swatch.style.backgroundColor = color;
  return swatch;
}

/** @param {Ramp} ramp */
function createRamp({ colors, limits: [low, high], breaks, labels, beyond }) {
  const stride = Math.ceil(labels.join("  ").length / MAX_TICK_CHARACTERS);
  const ticks = breaks.map((value, index) => {
    const tick = createElement("span", {}, labels[index]);
    tick.style.left = `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
    return index % stride === 0 && tick;
  });
  const bar = createElement("div", { class: "som-ramp-bar" }, ...ticks);
  bar.style.background = `linear-gradient(to right, ${colors.join(",")})`;
  return createElement(
    "div",
    { class: "som-ramp" },
    beyond[0] && createSwatch(colors[0], "below"),
    bar,
    beyond[1] && createSwatch(colors[colors.length - 1], "above"),
  );
}

/**
 * @param {Ramp} ramp
 * @param {View} view
 */
function describeClipping({ limits: [low, high], beyond }, view) {
  const values = (view.value ?? [])
    .filter((value) => typeof value === "number")
    .sort((a, b) => a - b);
  const format = (/** @type {number} */ value) => formatMean(value, high - low || 1);
  const parts = [
    beyond[0] && `below ${format(low)} (the minimum is ${format(values[0])})`,
    beyond[1] && `above ${format(high)} (the maximum is ${format(values[values.length - 1])})`,
  ];
  return `The color scale is clipped ${parts.filter(Boolean).join(" and ")}.`;
}
