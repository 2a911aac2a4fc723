// Creates the model of a page, whose documents and search index are compressed.

import { DocumentIndex } from "./document-index.js";
import { Model } from "./model.js";

/** @import {Page} from "./types.js" */

/** @param {Page} page */
export async function loadModel(page) {
  const { texts, index } = page.rows;
  return new Model(
    page,
    texts ? await decompressJson(texts) : null,
    index ? new DocumentIndex(await decompressJson(index)) : null,
  );
}

/** @param {string} base64 From compress_json() in R/render-widget.R. */
function decompressJson(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, offset) => binary.charCodeAt(offset));
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")),
  ).json();
}
