// Pages of documents and of images.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "./chromium.js";
import { readExpected } from "./expected.js";

test("a search lists documents, which open in full with their class and marked words", async () => {
  await using explorer = await openPage("documents");
  const { texts, english } = readExpected("documents");
  const { results } = english.searches.find(({ query }) => query === "Rockets");
  const names = await explorer.search("Rockets");
  assert.deepEqual(new Set(names), new Set(results.slice(0, names.length).map(({ id }) => id)));
  assert.deepEqual(new Set(await explorer.getTexts("mark")), new Set(["rocket", "Rockets"]));
  assert.deepEqual(await explorer.search("gamete"), []);

  assert.equal((await explorer.search("onerror rocket"))[0], "d61");
  await explorer.press("Enter");
  assert.equal(await explorer.getText("dialog[open] .som-document"), texts[60]);
  assert.deepEqual(await explorer.getTexts("dialog mark"), ["Rockets", "onerror"]);
  assert.match(await explorer.getText("dialog .som-muted"), /^Class: space/);
  assert.equal((await explorer.page.$$("img")).length, 0);
  await explorer.clickButton("Next");
  assert.notEqual(await explorer.getText("dialog .som-heading"), "d61");
  await explorer.press("Escape");
  assert.ok((await explorer.getRowLabels()).includes("d61"));
  assert.equal((await explorer.getCells(".som-values"))[1][0], "Class");
});

test("images have a mosaic and three feature maps, and a thumbnail enlarges", async () => {
  await using explorer = await openPage("images");
  const { ids, kinds, units } = readExpected("images");
  const views = {
    "Color map": units.color,
    "Gradient map": units.gradient,
    "Texture map": units.texture,
    Mosaic: units.combined,
  };
  for (const [name, imageUnits] of Object.entries(views)) {
    await explorer.chooseView(name);
    await explorer.click(imageUnits[0]);
    const alts = await explorer.page.$$eval(".som-gallery img", (images) =>
      images.map(({ alt }) => alt),
    );
    assert.deepEqual(
      alts,
      ids.filter((_, row) => imageUnits[row] === imageUnits[0]),
      name,
    );
  }
  const [red, green, blue] = await explorer.getPixel(
    await explorer.locate(units.combined[kinds.indexOf("blue")]),
  );
  assert.ok(blue > 2 * Math.max(red, green));

  await explorer.page.click(".som-gallery button");
  const image = await explorer.page.$eval("dialog[open] img", ({ alt, width }) => ({
    alt,
    isLarge: width > 300,
  }));
  assert.deepEqual(image, { alt: ids[0], isLarge: true });
});
