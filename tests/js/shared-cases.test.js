// Logic that R and the page both have, on cases whose results R computed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fitLabels } from "../../inst/htmlwidgets/src/labels.js";
import { loadModel } from "../../inst/htmlwidgets/src/load.js";
import { normalizeCountryName } from "../../inst/htmlwidgets/src/row-search.js";
import { stemEnglishWord } from "../../inst/htmlwidgets/src/stemmer.js";
import { splitWords } from "../../inst/htmlwidgets/src/words.js";
import { readExpected } from "./expected.js";

const { labels, stems, words, countries } = readExpected("shared");

test("labels fit their cells as in fit_label_lists()", () => {
  for (const { box, fontSize, lines } of labels.cases) {
    const measure = (text) => 0.61 * fontSize * text.length;
    const actual = labels.lists.map(
      (list, index) => fitLabels(list, labels.total[index], box, fontSize, measure).lines,
    );
    assert.deepEqual(actual, lines);
  }
});

test("English words have the stems of SnowballC", () => {
  assert.ok(stems.length > 1000);
  assert.deepEqual(
    stems.filter(({ word, stem }) => stemEnglishWord(word) !== stem),
    [],
  );
});

test("text splits into the words of count_words()", () => {
  for (const { text, words: expected } of words) {
    assert.deepEqual(new Set(splitWords(text).map(({ word }) => word)), new Set(expected));
  }
});

test("country names normalize as in normalize_country_names()", () => {
  assert.deepEqual(
    countries.map(({ name }) => normalizeCountryName(name)),
    countries.map(({ key }) => key),
  );
});

for (const language of ["english", "french"]) {
  test(`documents in ${language} rank as in som_search()`, async () => {
    const { index, searches } = readExpected("documents")[language];
    const { documentIndex } = await loadModel({ views: [], rows: { index, number: [] } });
    for (const { query, results } of searches) {
      const scores = new Map(results.map(({ row, score }) => [row - 1, score]));
      // The index is rounded, so rows whose scores differ by less than this may swap.
      const tolerance = 1e-3;
      const ranked = documentIndex.rank(query);
      assert.equal(ranked.length === 0, results.length === 0, query);
      for (let rank = 0; rank < Math.max(ranked.length, results.length); rank++) {
        const difference = (scores.get(ranked[rank]) ?? 0) - (results[rank]?.score ?? 0);
        assert.ok(Math.abs(difference) < tolerance, `${query}, rank ${rank}`);
      }
    }
  });
}
