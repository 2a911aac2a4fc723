// Bundles the explorer's modules into the one classic script that htmlwidgets loads, since browsers
// refuse to import modules from file: URLs. With --check, fails if that script is not current.

import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const bundlePath = "inst/htmlwidgets/somatlas.js";
const { outputFiles } = await build({
  entryPoints: ["inst/htmlwidgets/src/main.js"],
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2024",
  banner: { js: "// Generated from inst/htmlwidgets/src by `make bundle`. Do not edit." },
  write: false,
});
const bundle = outputFiles[0].text;

if (!process.argv.includes("--check")) {
  await writeFile(bundlePath, bundle);
} else if (bundle !== (await readFile(bundlePath, "utf8"))) {
  console.error(`${bundlePath} does not match its sources. Run \`make bundle\`.`);
  process.exitCode = 1;
}
