import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const hostGlobals = { HTMLWidgets: "readonly", Shiny: "readonly", crosstalk: "readonly" };

export default defineConfig(
  globalIgnores(["build", "inst/htmlwidgets/somatlas.js"]),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text. Use createElement() from dom.js.",
        })),
      ],
    },
  },
  {
    files: ["inst/**/*.js"],
    languageOptions: { globals: { ...globals.browser, ...hostGlobals } },
  },
  // These also contain functions that run in the browser.
  {
    files: ["tests/**/*.js", "bench/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  { files: ["tools/*.js"], languageOptions: { globals: globals.node } },
);
