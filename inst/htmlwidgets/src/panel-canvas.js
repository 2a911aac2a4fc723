// A zoomable panel that takes pointer and keyboard input. Its picture, selection and hover outline
// are on separate canvases, so that a change redraws only its own.

import { Camera } from "./camera.js";
import { createButton, createElement, setChildren } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { FOREGROUND, paintOutlines } from "./paint.js";
import { combinePaths, findNextShape, getSquareBounds, intersects } from "./shapes.js";

/** @import {Shape} from "./shapes.js" */
/** @import {Panel} from "./types.js" */

/**
 * @typedef {object} PanelOptions
 * @property {string} name
 * @property {Shape[]} targets The shapes that respond to input, in drawing order.
 * @property {number} maxZoom
 * @property {(context: CanvasRenderingContext2D) => void} paintPicture
 * @property {(context: CanvasRenderingContext2D) => void} paintSelection
 * @property {(shape: Shape) => string[]} describe Returns the lines of a tooltip.
 * @property {(shape: Shape | null) => void} onHover
 * @property {(shape: Shape | null, isAdditive: boolean) => void} onSelect
 */

/** @typedef {Pick<PanelOptions, "onHover" | "onSelect">} PanelHandlers */
/** @typedef {"picture" | "selection" | "hover"} CanvasName */

/** @type {CanvasName[]} From bottom to top, so that no other outline covers the selection's. */
const CANVAS_NAMES = ["picture", "hover", "selection"];
/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.6;
/** @type {Record<string, number | undefined>} */
const ZOOM_FACTORS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };
const PAN_STEP_PIXELS = 60;
const HIT_TOLERANCE_PIXELS = 8;
const KEY_HELP =
  "Arrow keys move, Enter selects, Shift+Enter adds, Escape clears. " +
  "Plus and minus zoom, 0 resets, Shift+arrow keys pan.";

export class PanelCanvas {
  #contexts = { picture: createContext(), selection: createContext(), hover: createContext() };
  #tooltip = createElement("div", { class: "som-tooltip", role: "status" });
  /** @type {Set<CanvasName>} */
  #staleCanvases = new Set();
  /** @type {Shape[]} */
  #hoveredShapes = [];
  /** @type {Shape | null} The shape under the pointer or the keyboard cursor. */
  #activeShape = null;
  /** @type {Shape | undefined} Where the keyboard cursor resumes. */
  #lastShape;
  #options;

  /**
   * @param {Panel} panel
   * @param {PanelOptions} options
   */
  constructor(panel, options) {
    this.#options = options;
    this.targets = options.targets;
    this.camera = new Camera(panel, options.maxZoom);
    this.surface = createElement(
      "div",
      {
        class: "som-surface",
        tabindex: "0",
        role: "application",
        "aria-label": `${options.name}. ${KEY_HELP}`,
      },
      ...CANVAS_NAMES.map((name) => this.#contexts[name].canvas),
      this.#tooltip,
    );
    this.surface.style.aspectRatio = String(
      (panel.xlim[1] - panel.xlim[0]) / (panel.ylim[1] - panel.ylim[0]),
    );
    this.note = createElement("span", { class: "som-muted" });
    const toolbar = createElement(
      "div",
      { class: "som-zoom" },
      this.note,
      this.#createZoomButton("+", "Zoom in", ZOOM_STEP),
      this.#createZoomButton("\u2212", "Zoom out", 1 / ZOOM_STEP),
      this.#createZoomButton("Reset", "Reset zoom", 0),
    );
    this.element = createElement("div", { class: "som-panel" }, this.surface, toolbar);
    this.#listen();
  }

  /**
   * Redraws the named canvases in the next frame.
   * @param {CanvasName[]} names
   */
  invalidate(names = CANVAS_NAMES) {
    if (this.#staleCanvases.size === 0) requestAnimationFrame(() => this.#paint());
    for (const name of names) this.#staleCanvases.add(name);
  }

  /** @param {Shape[]} shapes */
  outlineHovered(shapes) {
    this.#hoveredShapes = shapes;
    this.invalidate(["hover"]);
  }

  /**
   * Pans to `shape` if it is out of view, and moves the keyboard cursor there.
   * @param {Shape} shape
   */
  reveal(shape) {
    this.#lastShape = shape;
    const { centerX, centerY } = this.camera;
    this.camera.reveal(shape.x, shape.y);
    if (centerX !== this.camera.centerX || centerY !== this.camera.centerY) this.invalidate();
  }

  #listen() {
    const { surface, camera } = this;
    // A widget in a hidden tab has no size until it is shown, which no resize event reports.
    new ResizeObserver(() => {
      camera.resize(surface.clientWidth, surface.clientHeight);
      this.invalidate();
      this.#paint();
    }).observe(surface);
    listenForGestures(surface, {
      onHover: (position) => this.#activate(position && this.#findShape(position), position),
      onTap: (position, event) => {
        const shape = this.#findShape(position);
        this.#options.onSelect(shape, event.shiftKey || event.ctrlKey || event.metaKey);
        this.#activate(shape, position);
      },
      onPan: (dx, dy) => this.#moveCamera(() => camera.panBy(dx, dy)),
      onZoom: (factor, x, y) => this.#moveCamera(() => camera.zoomBy(factor, x, y)),
      isZoomed: () => camera.zoom > 1,
    });
    surface.addEventListener("blur", () => this.#activate(null));
    surface.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#handleKey(event))
        event.preventDefault();
    });
  }

  /**
   * Returns whether the key is one of the panel's.
   * @param {KeyboardEvent} event
   */
  #handleKey({ key, shiftKey }) {
    const [direction, zoomFactor] = [DIRECTIONS[key], ZOOM_FACTORS[key]];
    if (direction && shiftKey) {
      this.#moveCamera(() =>
        this.camera.panBy(-PAN_STEP_PIXELS * direction[0], -PAN_STEP_PIXELS * direction[1]),
      );
    } else if (direction) {
      const shape = this.#lastShape
        ? findNextShape(this.targets, this.#lastShape, direction)
        : this.targets[0];
      this.reveal(shape);
      this.#activate(shape, this.camera.toPixels(shape.x, shape.y));
    } else if (zoomFactor !== undefined) {
      const anchor =
        this.#activeShape && this.camera.toPixels(this.#activeShape.x, this.#activeShape.y);
      this.#moveCamera(() => this.camera.zoomBy(zoomFactor, anchor?.[0], anchor?.[1]));
    } else if (key === "Enter" || key === " ") {
      this.#options.onSelect(this.#lastShape ?? this.targets[0], shiftKey);
    } else if (key === "Escape") {
      this.#activate(null);
      this.#options.onSelect(null, false);
    } else {
      return false;
    }
    return true;
  }

  /** @param {() => void} move */
  #moveCamera(move) {
    move();
    this.surface.classList.toggle("som-zoomed", this.camera.zoom > 1);
    this.#tooltip.replaceChildren();
    this.invalidate();
  }

  /**
   * @param {string} text
   * @param {string} action
   * @param {number} factor
   */
  #createZoomButton(text, action, factor) {
    const attributes = { class: "som-button", "aria-label": `${action}: ${this.#options.name}` };
    return createButton(attributes, () => this.#moveCamera(() => this.camera.zoomBy(factor)), text);
  }

  /**
   * Returns the topmost target at a pixel, or else a nearby one that is too small to hit.
   * @param {[number, number]} position
   */
  #findShape(position) {
    const [x, y] = this.camera.toPanel(...position);
    const tolerance = HIT_TOLERANCE_PIXELS / this.camera.scale;
    const vicinity = getSquareBounds(x, y, tolerance);
    const candidates = this.targets.filter((shape) => intersects(shape.bounds, vicinity));
    const context = this.#contexts.hover;
    context.resetTransform();
    return (
      candidates.findLast((shape) => context.isPointInPath(shape.path, x, y)) ??
      candidates.findLast((shape) => Math.hypot(shape.x - x, shape.y - y) < tolerance) ??
      null
    );
  }

  /**
   * @param {Shape | null} shape
   * @param {[number, number] | null} position Of the tooltip.
   */
  #activate(shape, position = null) {
    if (shape !== this.#activeShape) this.#options.onHover(shape);
    if (shape !== this.#activeShape || !this.#tooltip.hasChildNodes()) {
      const lines = shape ? this.#options.describe(shape) : [];
      setChildren(this.#tooltip, ...lines.map((line) => createElement("div", {}, line)));
    }
    this.#activeShape = shape;
    if (!shape || !position) return;
    this.#lastShape = shape;
    const [x, y] = position;
    const { offsetWidth: width, offsetHeight: height } = this.#tooltip;
    const left = Math.max(0, Math.min(x + 14, this.camera.width - width));
    this.#tooltip.style.translate = `${left}px ${y + 20 + height > this.camera.height ? y - 14 - height : y + 20}px`;
  }

  #paint() {
    const [width, height] = [this.camera.width, this.camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    for (const name of this.#staleCanvases) {
      const context = this.#contexts[name];
      const { canvas } = context;
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      context.reset();
      if (name === "picture") this.#options.paintPicture(context);
      else if (name === "selection") this.#options.paintSelection(context);
      else if (this.#hoveredShapes.length > 0) {
        paintOutlines(context, this.camera, [
          { path: combinePaths(this.#hoveredShapes), width: 1.5, color: FOREGROUND },
        ]);
      }
    }
    this.#staleCanvases.clear();
  }
}

function createContext() {
  return /** @type {CanvasRenderingContext2D} */ (createElement("canvas").getContext("2d"));
}
