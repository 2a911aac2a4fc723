// Reads the results that build-pages.R computed in R.

import { readFileSync } from "node:fs";
import path from "node:path";
import { PAGE_DIRECTORY } from "./browser.js";

export function readExpected(name) {
  return JSON.parse(readFileSync(path.join(PAGE_DIRECTORY, `${name}.json`), "utf8"));
}
