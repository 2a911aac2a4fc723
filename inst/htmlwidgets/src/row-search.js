// Finds rows by their id, their text columns and the names of their country.

/** @import {Rows} from "./types.js" */

/**
 * Removes case and accents.
 * @param {string} text
 */
export function normalizeText(text) {
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .trim();
}

/**
 * Equivalent to normalize_country_names() in R, which normalizes the aliases.
 * @param {string} text
 */
export function normalizeCountryName(text) {
  return normalizeText(text)
    .replaceAll("&", "and")
    .replace(/\bsaint\b/g, "st")
    .replace(/\bthe\b|[^a-z0-9]/g, "");
}

/**
 * Returns a function that lists the rows matching a query: exact matches first, then exact aliases,
 * prefixes, substrings, and prefixes of aliases.
 * @param {Rows} rows
 * @returns {(query: string) => number[]}
 */
export function createRowSearch({ number, label, location, aliases, columns }) {
  const sources = [
    label ?? number.map((value) => `Row ${value}`),
    location ?? [],
    ...columns.map(({ values }) => values),
  ];
  /** @type {string[][] | undefined} */
  let rowTexts;
  return (query) => {
    rowTexts ??= number.map((_, row) =>
      sources
        .map((values) => values[row])
        .filter((value) => typeof value === "string")
        .map(normalizeText),
    );
    const [text, alias] = [normalizeText(query), normalizeCountryName(query)];
    const ranks = rowTexts.map((texts, row) =>
      [
        texts.includes(text),
        aliases?.[row].includes(alias),
        texts.some((candidate) => candidate.startsWith(text)),
        texts.some((candidate) => candidate.includes(text)),
        alias.length >= 3 && aliases?.[row].some((candidate) => candidate.startsWith(alias)),
      ].indexOf(true),
    );
    return [...ranks.keys()].filter((row) => ranks[row] >= 0).sort((a, b) => ranks[a] - ranks[b]);
  };
}
