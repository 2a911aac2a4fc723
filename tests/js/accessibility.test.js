import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { DESKTOP, PHONE } from "./browser.js";
import { openPage } from "./chromium.js";

async function findSeriousViolations({ page }) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ resultTypes: ["violations"], rules: { "target-size": { enabled: true } } }),
  );
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

const cases = [
  { name: "countries", query: "guinea", viewport: DESKTOP },
  { name: "countries", query: "guinea", viewport: PHONE },
  { name: "sample", query: "Row 111", viewport: PHONE },
  { name: "documents", query: "rocket", viewport: DESKTOP },
  { name: "images", query: "7.png", viewport: PHONE },
];
for (const { name, query, viewport } of cases) {
  test(`axe-core finds nothing serious in ${name} at ${viewport.width} px`, async () => {
    await using explorer = await openPage(name, viewport);
    await explorer.click(1);
    await explorer.search(query);
    assert.deepEqual(await findSeriousViolations(explorer), []);
    if (await explorer.page.$("dialog")) {
      await explorer.press("Enter");
      assert.deepEqual(await findSeriousViolations(explorer), []);
    }
  });
}
