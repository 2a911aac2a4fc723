// Builds the pages under test, and the results that R expects of them, with the installed package.

import { execFileSync } from "node:child_process";
import { PAGE_DIRECTORY } from "./browser.js";

export function globalSetup() {
  execFileSync("Rscript", ["tests/js/build-pages.R", PAGE_DIRECTORY], { stdio: "inherit" });
}
