// What the grid and the world map have in common when they outline the matches of a search.

/** @import {Model} from "./model.js" */

export const MATCH_COLOR = "#0072B2";

// A query ranks most documents, so only the best are outlined.
const MAX_OUTLINED_DOCUMENTS = 20;
const MAX_OUTLINED_ROWS = 200;

/** @param {Model} model */
export function getOutlinedMatches(model) {
  return model.matches.slice(0, model.documentIndex ? MAX_OUTLINED_DOCUMENTS : MAX_OUTLINED_ROWS);
}
