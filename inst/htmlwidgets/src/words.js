// Splits text into words, as count_words() in R/app-documents-terms.R does.

// Thai, Lao, kana and Han: the scripts that are written without spaces between words.
const UNSPACED = String.raw`[\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff]`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}\u200c]`;
const RUN_PATTERN = new RegExp(
  `(?<unspaced>(?:(?=${UNSPACED})${LETTER})+)|(?:(?!${UNSPACED})${LETTER})+`,
  "gu",
);
const MAX_WORD_LENGTH = 40;

/**
 * Yields each lowercase `word` of `text` with its `start` and `end` offsets. A run of an unspaced
 * script also yields its overlapping character bigrams.
 * @param {string} text
 */
export function* splitWords(text) {
  for (const { 0: run, index: start, groups } of text.matchAll(RUN_PATTERN)) {
    if (isWord(run)) yield { word: toLowerCase(run), start, end: start + run.length };
    if (!groups?.unspaced || run.length <= 2) continue;
    for (let offset = 0; offset < run.length - 1; offset++) {
      const word = run.slice(offset, offset + 2);
      if (isWord(word)) yield { word, start: start + offset, end: start + offset + 2 };
    }
  }
}

/**
 * Converts one character at a time, as R does: a final sigma and a dotted I get no special form.
 * @param {string} word
 */
function toLowerCase(word) {
  return word.replaceAll("\u03a3", "\u03c3").replaceAll("\u0130", "i").toLowerCase();
}

/**
 * Numbers, single ASCII letters and long runs of encoded data are not words.
 * @param {string} run
 */
function isWord(run) {
  return !/^[a-z]$/i.test(run) && [...run].length <= MAX_WORD_LENGTH && /\p{L}/u.test(run);
}
