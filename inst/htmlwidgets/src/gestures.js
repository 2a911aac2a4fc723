// Recognizes hover, tap, drag, pinch and wheel gestures. Positions are CSS pixels in the element.

/**
 * @typedef {object} GestureHandlers
 * @property {(position: [number, number] | null) => void} onHover
 * @property {(position: [number, number], event: MouseEvent) => void} onTap
 * @property {(dx: number, dy: number) => void} onPan
 * @property {(factor: number, x: number, y: number) => void} onZoom
 * @property {() => boolean} isZoomed
 */

const DRAG_THRESHOLD_PIXELS = 6;
const PIXELS_PER_WHEEL_LINE = 30;

/**
 * @param {HTMLElement} element
 * @param {GestureHandlers} handlers
 */
export function listenForGestures(element, { onHover, onTap, onPan, onZoom, isZoomed }) {
  /** @type {Map<number, [number, number]>} */
  const pointers = new Map();
  let isDragging = false;

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getPosition(element, event));
    isDragging = pointers.size > 1;
  });

  element.addEventListener("pointermove", (event) => {
    const position = getPosition(element, event);
    const previous = pointers.get(event.pointerId);
    if (!previous) return onHover(position);
    isDragging ||= getDistance(position, previous) > DRAG_THRESHOLD_PIXELS;
    if (!isDragging) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    // Scaling about the stationary pointer keeps the picture under both.
    if (other) {
      onZoom(getDistance(position, other) / Math.max(getDistance(previous, other), 1), ...other);
    } else {
      onPan(position[0] - previous[0], position[1] - previous[1]);
    }
    pointers.set(event.pointerId, position);
  });

  element.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("pointerleave", () => onHover(null));
  element.addEventListener("click", (event) => {
    if (!isDragging) onTap(getPosition(element, event), event);
  });

  element.addEventListener(
    "wheel",
    (event) => {
      // With nothing left to zoom out of, the wheel scrolls the page.
      if (event.deltaY >= 0 && !isZoomed()) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : PIXELS_PER_WHEEL_LINE);
      // A pinch on a trackpad arrives as small wheel steps with `ctrlKey`.
      onZoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), ...getPosition(element, event));
    },
    { passive: false },
  );
}

/**
 * Allows for a CSS transform of an ancestor, as in a slide deck.
 * @param {HTMLElement} element
 * @param {MouseEvent} event
 * @returns {[number, number]}
 */
function getPosition(element, event) {
  const box = element.getBoundingClientRect();
  const scale = element.clientWidth / box.width;
  return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
}

/**
 * @param {[number, number]} a
 * @param {[number, number]} b
 */
function getDistance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}
