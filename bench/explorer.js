// Measures the pages that bench/explorer.R saves. Usage: node bench/explorer.js DIRECTORY [PAGE...]

import { readFile } from "node:fs/promises";
import path from "node:path";
import { ExplorerPage, getPageUrl, launchChromium } from "../tests/js/browser.js";

const FRAME_COUNT = 30;
const [directory, ...names] = process.argv.slice(2);

/**
 * Returns the milliseconds from each `eventType` event that `sendInput` causes to the end of the
 * next frame, including its rasterization and the wait for it to start.
 */
async function measureFrames(page, eventType, sendInput) {
  const durations = [];
  for (let frame = 0; frame < FRAME_COUNT; frame++) {
    await page.evaluate((eventType) => {
      const { promise, resolve } = Promise.withResolvers();
      window.frameDuration = promise;
      const measure = () => {
        const start = performance.now();
        // A timer set in a frame callback runs after that frame, and reading a pixel forces a flush.
        requestAnimationFrame(() =>
          setTimeout(() => {
            for (const canvas of document.querySelectorAll("canvas"))
              canvas.getContext("2d").getImageData(0, 0, 1, 1);
            resolve(performance.now() - start);
          }),
        );
      };
      addEventListener(eventType, measure, { once: true, capture: true });
    }, eventType);
    await sendInput(frame);
    durations.push(await page.evaluate(() => window.frameDuration));
  }
  return durations.sort((a, b) => a - b);
}

async function reportFrames(explorer, name) {
  const { page } = explorer;
  const [x, y] = await explorer.locate(5050);
  const zoom = (frame) => page.mouse.wheel({ deltaY: frame < FRAME_COUNT / 2 ? -30 : 30 });
  const report = async (action, eventType, sendInput) => {
    const durations = await measureFrames(page, eventType, sendInput);
    console.log(
      `| ${name} | ${action} | ${durations[FRAME_COUNT / 2].toFixed(0)} | ${durations.at(-1).toFixed(0)} |`,
    );
  };
  await report("hover", "pointermove", (frame) =>
    page.mouse.move(x + 9 * (FRAME_COUNT - frame), y),
  );
  await report("switch views", "change", (frame) =>
    page.select(".som-menu", String((frame + 1) % 20)),
  );
  await report("zoom", "wheel", zoom);
  await page.click(".som-clusters button");
  await page.mouse.move(x, y);
  await report("zoom with a cluster selected", "wheel", zoom);
}

async function reportSearches({ page }) {
  const searches = JSON.parse(await readFile(path.join(directory, "searches.json"), "utf8"));
  let identicalCount = 0;
  for (const {
    query: [query],
    rows,
  } of searches) {
    const found = await page.$eval(
      ".somatlas",
      ({ explorer: { model } }, query) =>
        model.documentIndex
          .rank(query)
          .slice(0, 10)
          .map((row) => model.page.rows.number[row]),
      query,
    );
    if (String(found) === String(rows)) identicalCount++;
    else console.log(`${query}: ${found} in the page, ${rows} in R`);
  }
  console.log(
    `\nThe first 10 results equal som_search() in ${identicalCount} of ${searches.length} queries.`,
  );
}

await using browser = await launchChromium();
console.log("\n| page | action | median ms | maximum ms |\n|---|---|---|---|");
for (const name of names.length > 0 ? names : ["cells-hex", "cells-rect", "documents"]) {
  await using explorer = await ExplorerPage.open(browser, getPageUrl(name, directory));
  await (name === "documents" ? reportSearches(explorer) : reportFrames(explorer, name));
}
