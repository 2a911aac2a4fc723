// A saved page under mobile emulation, with touch events.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, TABLET } from "./browser.js";
import { openPage } from "./chromium.js";
import { readExpected } from "./expected.js";

const { rows } = readExpected("countries");

for (const viewport of [PHONE, TABLET]) {
  test(`taps select, and nothing is clipped at ${viewport.width} px`, async () => {
    await using explorer = await openPage("countries", viewport);
    await explorer.tap(1);
    await explorer.page.tap(".som-additive");
    await explorer.tap(77);
    const expected = rows.filter(({ unit }) => unit === 1 || unit === 77).map(({ iso3 }) => iso3);
    assert.deepEqual(await explorer.getRowLabels(), expected);
    const layout = await explorer.page.$eval(".som-explorer", (element) => ({
      viewportWidth: innerWidth,
      pageWidth: document.documentElement.scrollWidth,
      overflow: [
        element.scrollWidth - element.clientWidth,
        element.scrollHeight - element.clientHeight,
      ],
    }));
    assert.deepEqual(layout, {
      viewportWidth: viewport.width,
      pageWidth: viewport.width,
      overflow: [0, 0],
    });
  });
}

test("a pinch zooms a panel, and then one finger pans it", async () => {
  await using explorer = await openPage("countries", PHONE);
  const { touchscreen } = explorer.page;
  for (const [panel, target] of [
    ["grid", 39],
    ["world", "Chad"],
  ]) {
    const [x, y] = await explorer.locate(target);
    const fingers = [
      await touchscreen.touchStart(x - 20, y),
      await touchscreen.touchStart(x + 20, y),
    ];
    for (const offset of [40, 60]) {
      await fingers[0].move(x - offset, y);
      await fingers[1].move(x + offset, y);
    }
    for (const finger of fingers) await finger.end();
    await explorer.waitForPaint();
    const { zoom, centerY } = await explorer.getCamera(panel);
    assert.ok(Math.abs(zoom - 3) < 0.1, `zoom is ${zoom}`);

    const finger = await touchscreen.touchStart(x, y);
    for (const offset of [20, 40]) await finger.move(x, y - offset);
    await finger.end();
    assert.ok((await explorer.getCamera(panel)).centerY > centerY);
    assert.deepEqual(await explorer.page.evaluate(() => [scrollY, visualViewport.scale]), [0, 1]);
    assert.deepEqual(await explorer.getRowLabels(), []);
  }
});

test("a swipe over a panel that is not zoomed scrolls the page", async () => {
  await using explorer = await openPage("countries", PHONE);
  await explorer.tap(1);
  const [x, y] = await explorer.locate(60);
  const finger = await explorer.page.touchscreen.touchStart(x, y);
  for (const offset of [30, 60, 90]) await finger.move(x, y - offset);
  await finger.end();
  await explorer.waitForPaint();
  assert.ok((await explorer.page.evaluate(() => scrollY)) > 0);
});
