import assert from "node:assert/strict";
import { test } from "node:test";
import { ExplorerPage, getPageUrl, launchFirefox } from "./browser.js";
import { readExpected } from "./expected.js";

test("Firefox draws, selects, zooms and searches", async () => {
  await using browser = await launchFirefox();
  await using explorer = await ExplorerPage.open(browser, getPageUrl("documents"));
  assert.equal((await explorer.getPixel(await explorer.locate(6)))[3], 255);
  await explorer.click(1);
  assert.equal(await explorer.getSelectionTitle(), "Unit 1");
  await explorer.press("+");
  assert.ok((await explorer.getCamera()).zoom > 1);
  await explorer.page.type(".som-search", "onerror");
  await explorer.press("Enter");
  assert.equal(await explorer.getText(".som-document"), readExpected("documents").texts[60]);
});
