// Ranks documents by a query, with the score of score_query() in R/app-documents-query.R.

import { stemEnglishWord } from "./stemmer.js";
import { splitWords } from "./words.js";

/** @import {TermIndex} from "./types.js" */

export class DocumentIndex {
  #index;
  #stopWords;
  #termsByStem;
  #termsByWord;

  /** @param {TermIndex} index */
  constructor(index) {
    this.#index = index;
    this.#stopWords = new Set(index.stopWords);
    this.#termsByStem = new Map(index.terms.map((stem, term) => [stem, term]));
    this.#termsByWord = new Map(
      index.words.map((word, position) => [word, index.wordTerms[position]]),
    );
  }

  /**
   * Returns the rows with a positive score, best first.
   * @param {string} query
   */
  rank(query) {
    const { idf, termCounts, termSteps, frequencies, scales } = this.#index;
    const weights = new Float64Array(idf.length);
    for (const [term, count] of this.#countTerms(query))
      weights[term] = Math.log1p(count) * idf[term];
    this.#emphasizeTopics(weights);
    let entry = 0;
    const scores = termCounts.map((termCount, row) => {
      let [term, score] = [0, 0];
      for (const end = entry + termCount; entry < end; entry++) {
        term += termSteps[entry];
        score += frequencies[entry] * idf[term] * weights[term];
      }
      return score * scales[row];
    });
    return [...scores.keys()]
      .filter((row) => scores[row] > 1e-12)
      .sort((a, b) => scores[b] - scores[a]);
  }

  /**
   * Returns the disjoint ranges of `text` whose words have the same term as a word of `query`.
   * @param {string} text
   * @param {string} query
   */
  findMatchingRanges(text, query) {
    const terms = this.#countTerms(query);
    /** @type {{start: number, end: number}[]} */
    const ranges = [];
    for (const { word, start, end } of terms.size > 0 ? splitWords(text) : []) {
      if (!terms.has(this.#findTerm(word))) continue;
      const last = ranges.at(-1);
      if (last && start <= last.end) last.end = Math.max(last.end, end);
      else ranges.push({ start, end });
    }
    return ranges;
  }

  /**
   * Returns the index of the word's term, or -1.
   * @param {string} word
   */
  #findTerm(word) {
    if (this.#stopWords.has(word)) return -1;
    const stem = this.#index.language === "english" ? stemEnglishWord(word) : word;
    return this.#termsByWord.get(word) ?? this.#termsByStem.get(stem) ?? -1;
  }

  /** @param {string} text */
  #countTerms(text) {
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const { word } of splitWords(text)) {
      const term = this.#findTerm(word);
      if (term >= 0) counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  }

  /**
   * Adds a multiple of the projection of `weights` onto the topics, in place.
   * @param {Float64Array} weights One per term.
   */
  #emphasizeTopics(weights) {
    const { topicTerms, topics, topicScales, topicEmphasis } = this.#index;
    const topicCount = topics.length / topicTerms.length;
    const coordinates = new Float64Array(topicCount);
    topicTerms.forEach((term, row) => {
      if (weights[term] === 0) return;
      for (let topic = 0; topic < topicCount; topic++) {
        coordinates[topic] += weights[term] * topicScales[row] * topics[row * topicCount + topic];
      }
    });
    topicTerms.forEach((term, row) => {
      let projection = 0;
      for (let topic = 0; topic < topicCount; topic++)
        projection += coordinates[topic] * topics[row * topicCount + topic];
      weights[term] += topicEmphasis * topicScales[row] * projection;
    });
  }
}
