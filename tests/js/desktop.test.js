// Pages of tables, with a mouse and a keyboard.

import assert from "node:assert/strict";
import { mkdtempDisposable, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { browser, openPage } from "./chromium.js";
import { readExpected } from "./expected.js";

const { rows, codes, colors, profile } = readExpected("countries");
const getCodesWhere = (predicate) => rows.filter(predicate).map(({ iso3 }) => iso3);
const formatColor = (rgba) => `#${Buffer.from(rgba.slice(0, 3)).toString("hex").toUpperCase()}`;

/** Clicks the button that saves a CSV file, and returns the file's `name` and `text`. */
async function saveCsv(explorer) {
  await using directory = await mkdtempDisposable(path.join(tmpdir(), "somatlas-"));
  const session = await browser.target().createCDPSession();
  await session.send("Browser.setDownloadBehavior", {
    behavior: "allow",
    downloadPath: directory.path,
    eventsEnabled: true,
  });
  const { promise, resolve } = Promise.withResolvers();
  session.on(
    "Browser.downloadProgress",
    ({ state, filePath }) => state !== "inProgress" && resolve(filePath),
  );
  await explorer.clickButton("CSV");
  const file = await promise;
  return { name: path.basename(file), text: await readFile(file, "utf8") };
}

test("hovering shows a unit's values, and a view colors the grid and the world", async () => {
  await using explorer = await openPage("countries");
  assert.match(await explorer.page.title(), /^Self-organizing map of 202 rows: life_expectancy/);
  await explorer.chooseView("urban");
  await explorer.hover(14);
  assert.match(await explorer.getText(".som-tooltip"), /^Unit 14, (North|East|South|West)/);
  const [, [name, value]] = await explorer.getCells(".som-values");
  assert.equal(name, "urban");
  assert.ok(Math.abs(value - codes[13].urban) < 0.051);

  await explorer.chooseView("Similarity");
  const { unit } = rows.find(({ iso3 }) => iso3 === "BRA");
  assert.equal(
    formatColor(await explorer.getPixel(await explorer.locate("Brazil"))),
    colors[unit - 1],
  );
  const [x, y] = await explorer.locate(unit);
  assert.equal(formatColor(await explorer.getPixel([x, y - 32])), colors[unit - 1]);
  await explorer.chooseView("Rows");
  assert.equal((await explorer.getTexts(".som-key")).filter((key) => key === "No rows").length, 1);
});

test("clicks select units and clusters, with their rows and the profile of som_profile()", async () => {
  await using explorer = await openPage("countries");
  await explorer.click(1);
  assert.deepEqual(
    await explorer.getRowLabels(),
    getCodesWhere(({ unit }) => unit === 1),
  );
  await explorer.withShift(() => explorer.click(77));
  assert.deepEqual(
    await explorer.getRowLabels(),
    getCodesWhere(({ unit }) => unit === 1 || unit === 77),
  );
  await explorer.withShift(() => explorer.click(1));
  assert.match(await explorer.getSelectionTitle(), /^Unit 77/);

  await explorer.clickButton("East");
  assert.match(await explorer.getSelectionTitle(), /^East \(\d+ units\)$/);
  assert.deepEqual(
    await explorer.getRowLabels(),
    getCodesWhere(({ cluster }) => cluster === "East"),
  );
  await explorer.page.click(".som-profile button");
  const lines = (await explorer.getCells(".som-profile")).slice(1);
  const expectedLines = profile.filter(({ cluster }) => cluster === "East");
  assert.deepEqual(
    lines.map(([name]) => name),
    expectedLines.map(({ variable }) => variable),
  );
  lines.forEach(([, mean, overall], index) => {
    assert.ok(Math.abs(mean - expectedLines[index].value) < 0.06);
    assert.ok(Math.abs(overall - expectedLines[index].overall) < 0.06);
  });

  const south = rows.find(({ cluster }) => cluster === "South");
  await explorer.page.click(".som-by-cluster");
  await explorer.click(south.unit);
  assert.match(await explorer.getSelectionTitle(), /^South/);
  await explorer.clickButton("Clear selection");
  assert.deepEqual(await explorer.getRowLabels(), []);
});

test("the table sorts, with missing values last, and a new list starts at its top", async () => {
  await using explorer = await openPage("countries");
  await explorer.clickButton("North");
  const values = rows.filter(({ cluster }) => cluster === "North").map(({ literacy }) => literacy);
  const ascending = values
    .filter((value) => value !== null)
    .sort((a, b) => a - b)
    .map(String);
  const missing = values.filter((value) => value === null).map(() => "\u2013");
  for (const expected of [ascending, ascending.toReversed()]) {
    await explorer.page.click(".som-rows th ::-p-text(literacy)");
    const [header, ...lines] = await explorer.getCells(".som-rows");
    assert.deepEqual(
      lines.map((line) => line[header.indexOf("literacy")]),
      [...expected, ...missing],
    );
  }
  await explorer.search("a");
  const getScrollOffsets = () =>
    explorer.page.$$eval(".som-scroller, .som-matches", (lists) =>
      lists.map((list) => list.scrollTop),
    );
  await explorer.page.$$eval(".som-scroller, .som-matches", (lists) =>
    lists.forEach((list) => list.scrollBy(0, 50)),
  );
  assert.deepEqual(await getScrollOffsets(), [50, 50]);
  await explorer.clickButton("East");
  await explorer.search("e");
  assert.deepEqual(await getScrollOffsets(), [0, 0]);
});

test("a country shows its name and its own values, or says that it has no data", async () => {
  await using explorer = await openPage("countries");
  const { unit } = rows.find(({ iso3 }) => iso3 === "LSO");
  await explorer.click("Lesotho");
  assert.equal(await explorer.getText(".som-values .som-heading"), "Lesotho (LSO) and its unit");
  assert.deepEqual((await explorer.getCells(".som-values")).slice(0, 2), [
    ["Variable", "LSO", `Unit ${unit}`],
    ["life_expectancy", "53", String(Number(codes[unit - 1].life_expectancy.toFixed(1)))],
  ]);
  await explorer.click("Greenland");
  assert.equal(await explorer.getSelectionTitle(), "Greenland has no data.");
  assert.match(await explorer.getText(".som-tooltip"), /GreenlandNo data/);
});

test("the selected country's outline is unbroken beside its selected neighbors", async () => {
  await using explorer = await openPage("countries");
  const { cluster } = rows.find(({ iso3 }) => iso3 === "TCD");
  await explorer.clickButton(cluster);
  await explorer.clickButton("TCD");
  await explorer.waitForPaint();
  const intensities = await explorer.page
    .$eval(".somatlas", ({ explorer: { world } }) => {
      const context = world.surface.querySelectorAll("canvas")[2].getContext("2d");
      const { vertices } = world.targets.find(({ name }) => name === "Chad");
      return vertices.map(
        (vertex) => context.getImageData(...world.camera.toPixels(...vertex), 1, 1).data,
      );
    })
    .then((pixels) => pixels.map((pixel) => (pixel[3] === 0 ? 255 : pixel[0])));
  assert.ok(Math.max(...intensities) < 100, String(intensities));
});

test("the search prefers an exact name, and knows other names of countries", async () => {
  await using explorer = await openPage("countries");
  const expectedCodes = {
    Congo: "COG",
    "DR Congo": "COD",
    Turkey: "TUR",
    "T\u00fcrkiye": "TUR",
    "Ivory Coast": "CIV",
    Niger: "NER",
    " new ZEAL": "NZL",
    usa: "USA",
  };
  for (const [query, code] of Object.entries(expectedCodes)) {
    await explorer.search(query);
    await explorer.press("Enter");
    assert.equal(await explorer.getText(".som-current th"), code, query);
  }
  await explorer.search("South Asia");
  await explorer.clickButton("Select all");
  assert.deepEqual(
    await explorer.getRowLabels(),
    getCodesWhere(({ region }) => region === "South Asia"),
  );
  assert.deepEqual(await explorer.search("zzzz"), []);
});

test("the wheel zooms about the pointer, and a drag pans without selecting", async () => {
  await using explorer = await openPage("countries");
  const { mouse } = explorer.page;
  for (const [panel, target] of [
    ["grid", 38],
    ["world", "Chad"],
  ]) {
    const [x, y] = (await explorer.locate(target)).map(Math.round);
    await mouse.move(x, y);
    await mouse.wheel({ deltaY: -400 });
    await explorer.waitForPaint();
    assert.ok((await explorer.getCamera(panel)).zoom > 2);
    await mouse.down();
    await mouse.move(x + 40, y + 20, { steps: 4 });
    await mouse.up();
    const [movedX, movedY] = await explorer.locate(target);
    assert.ok(Math.hypot(movedX - x - 40, movedY - y - 20) < 3);
    assert.deepEqual(await explorer.getRowLabels(), []);
  }
  await explorer.click("Chad");
  assert.equal(await explorer.getText(".som-current th"), "TCD");
  await explorer.clickButton("Reset");
  assert.equal((await explorer.getCamera()).zoom, 1);
});

test("the keyboard moves, selects, zooms and pans", async () => {
  await using explorer = await openPage("countries");
  await explorer.page.focus(".som-search");
  await explorer.press("Tab");
  const visited = [];
  for (const direction of ["Right", "Right", "Down", "Up", "Up", "Left"]) {
    await explorer.press(`Arrow${direction}`);
    visited.push(Number(/\d+/.exec(await explorer.getText(".som-tooltip"))));
  }
  assert.deepEqual(visited, [1, 2, 12, 2, 2, 1]);
  await explorer.press("Enter", "ArrowRight");
  await explorer.withShift(() => explorer.press("Enter"));
  assert.deepEqual(
    await explorer.getRowLabels(),
    getCodesWhere(({ unit }) => unit <= 2),
  );
  await explorer.press("Escape");
  assert.deepEqual(await explorer.getRowLabels(), []);

  for (const panel of ["grid", "world"]) {
    await explorer.press("+", "+", "+", "-");
    const { zoom, centerX } = await explorer.getCamera(panel);
    assert.ok(Math.abs(zoom - 1.6 ** 2) < 1e-9);
    await explorer.withShift(() => explorer.press("ArrowRight"));
    assert.ok((await explorer.getCamera(panel)).centerX > centerX);
    await explorer.press("0");
    assert.equal((await explorer.getCamera(panel)).zoom, 1);
    await explorer.press("Tab", "Tab", "Tab", "Tab");
  }
});

test("hostile labels stay text in the page, and formulas stay text in exports", async () => {
  await using explorer = await openPage("hostile");
  const { labels } = readExpected("hostile");
  await explorer.chooseView(labels[0]);
  await explorer.click(1);
  assert.deepEqual(await explorer.getRowLabels(), labels);
  assert.equal(await explorer.getSelectionTitle(), `Unit 1, ${labels[4]}`);
  assert.equal(await explorer.page.title(), labels[0]);
  assert.deepEqual(await explorer.search("<b>"), [labels[0]]);
  assert.equal((await explorer.page.$$("img, .som-explorer script, b b, .som-title b")).length, 0);

  const notes = ["'=1+1", "'+1", "'-A1", "'@SUM(A1)", "' =1", 'a,""b""\nc'];
  const records = [
    ['"id"', `"'=note"`, '"Unit"', '"Cluster"', `"${labels[0]}"`],
    ...labels.map((label, row) => [
      `"${label.replace('"', '""')}"`,
      `"${notes[row]}"`,
      1,
      `"${labels[4]}"`,
      row - 2,
    ]),
  ];
  const formatRecords = (delimiter) =>
    records.map((record) => `${record.join(delimiter)}\r\n`).join("");
  assert.deepEqual(await saveCsv(explorer), {
    name: "rows.csv",
    text: `\ufeff${formatRecords(",")}`,
  });

  await explorer.clickButton("Copy");
  await explorer.page.waitForSelector("::-p-text(Copied 6 rows.)");
  const textarea = await explorer.page.evaluateHandle(() =>
    document.body.appendChild(document.createElement("textarea")),
  );
  await textarea.focus();
  await explorer.page.keyboard.press("v", { commands: ["Paste"] });
  assert.equal(
    await textarea.evaluate(({ value }) => value),
    formatRecords("\t").replaceAll("\r", ""),
  );
});

test("a sample says so beside its counts and exports, and gives the R call for all rows", async () => {
  await using explorer = await openPage("sample");
  const { hits } = readExpected("sample");
  await explorer.click(1);
  await explorer.withShift(() => explorer.click(2));
  const [, listedCount, total] = /^A sample of (\d+) of ([\d,]+) rows$/.exec(
    await explorer.getText(".som-count"),
  );
  assert.equal(total, (hits[0] + hits[1]).toLocaleString("en-US"));
  assert.deepEqual(await explorer.getTexts(".som-export .som-button"), [
    "Copy sample",
    "Save sample as CSV",
  ]);
  assert.equal(await explorer.getText("code"), "subset(som_rows(long_map), .unit %in% c(1:2))");
  const { name, text } = await saveCsv(explorer);
  assert.equal(name, "rows-sample.csv");
  assert.equal(text.trim().split("\n").length - 1, Number(listedCount));
  await explorer.clickButton("Show more rows");
  assert.equal((await explorer.getRowLabels()).length, 200);
  await explorer.clickButton("Cluster 2");
  assert.equal(
    await explorer.getText("code"),
    "subset(som_rows(long_map), as.integer(.cluster) %in% c(2))",
  );
  await explorer.search("Row 1");
  assert.match(await explorer.getText(".som-match-summary"), /sample of 2,000 of 30,000 rows/);
});

test("10,000 units respond, and the page reports a clipped scale and hidden labels", async () => {
  await using explorer = await openPage("large");
  await explorer.hover(10000);
  assert.match(await explorer.getText(".som-tooltip"), /^Unit 10000/);
  assert.match(
    await explorer.getText(".som-legend"),
    /clipped above [\d.]+ \(the maximum is 1000\)/,
  );
  assert.match(await explorer.getText(".som-zoom"), /Zoom in to see the labels/);
  const { colors } = readExpected("large");
  await explorer.chooseView("Similarity");
  for (const unit of [1, 2, 5050]) {
    const pixel = await explorer.getPixel(await explorer.locate(unit));
    const expected = Buffer.from(colors[unit - 1].slice(1), "hex");
    assert.ok(
      expected.every((channel, index) => Math.abs(channel - pixel[index]) <= 2),
      `unit ${unit}`,
    );
  }
  await explorer.hover(1);
  await explorer.page.mouse.wheel({ deltaY: -900 });
  await explorer.waitForPaint();
  assert.doesNotMatch(await explorer.getText(".som-zoom"), /Zoom in to see the labels/);
});

test("a block without stored rows shows every slice and its counts", async () => {
  await using explorer = await openPage("rowless");
  await explorer.click(12);
  assert.equal(await explorer.getSelectionTitle(), "Unit 12");
  assert.match(await explorer.getText(".som-count"), /^\d+ rows?, not listed in this page$/);
});
