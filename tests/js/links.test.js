// The selection in a running Shiny app, and in an R Markdown report with crosstalk.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { ExplorerPage } from "./browser.js";
import { browser, openPage } from "./chromium.js";
import { readExpected } from "./expected.js";

async function waitForUrl(server) {
  const lines = [];
  for await (const line of createInterface(server.stderr)) {
    const url = /^Listening on (\S+)/.exec(line)?.[1];
    if (url) return url;
    lines.push(line);
  }
  assert.fail(`The app did not start:\n${lines.join("\n")}`);
}

test("a selection sets Shiny inputs, and a new widget resets them", async () => {
  using server = spawn("Rscript", ["tests/js/shiny-app.R"]);
  await using explorer = await ExplorerPage.open(browser, await waitForUrl(server));
  const { page } = explorer;
  const waitForText = (selector, text) =>
    page.waitForFunction(
      (selector, text) => document.querySelector(selector)?.textContent === text,
      {},
      selector,
      text,
    );

  await page.waitForSelector("#map .som-surface");
  await explorer.click(1);
  await explorer.withShift(() => explorer.click(2));
  await waitForText(
    "#selection",
    `Selected: 2 units, ${(await explorer.getRowLabels()).length} countries`,
  );
  await page.focus("#cluster_count");
  await explorer.press("ArrowUp");
  await waitForText("#map .som-head .som-title", "6 clusters of similar units");
  await waitForText("#selection", "Selected: 0 units, 0 countries");

  await waitForText("#long-check", "Complete: FALSE");
  await page.focus("#long-map .som-surface");
  await explorer.press("ArrowRight", "ArrowRight", "Enter");
  await waitForText("#long-check", "Complete: TRUE");
});

test("a selection filters a table in a report, and the report's widgets filter and select here", async () => {
  await using explorer = await openPage("linked-report");
  const { rows } = readExpected("countries");
  const getTableCodes = () => explorer.getTexts(".dataTable tbody td:first-child");
  await explorer.page.waitForSelector(".dataTable tbody td");
  assert.equal(await explorer.page.title(), "Linked report");

  const { cluster, region } = rows[1];
  await explorer.clickButton(cluster);
  const members = rows.filter((row) => row.cluster === cluster);
  assert.deepEqual(
    await getTableCodes(),
    members.map(({ iso3 }) => iso3),
  );
  await explorer.page.click(`input[value="${region}"]`);
  assert.deepEqual(
    await explorer.getRowLabels(),
    members.filter((row) => row.region === region).map(({ iso3 }) => iso3),
  );
  await explorer.page.click(`input[value="${region}"]`);
  await explorer.clickButton("Clear selection");
  assert.equal((await getTableCodes()).length, rows.length);

  await explorer.page.click(".dataTable tbody td");
  assert.deepEqual(await explorer.getRowLabels(), [rows[0].iso3]);
});
