// The English Snowball (Porter2) stemming algorithm, for lowercase words without apostrophes.
// R1 and R2 are the algorithm's regions, given as the offsets at which they start.

/** @param {string} pairs Such as "suffix:replacement", separated by spaces. */
function parseRules(pairs) {
  const entries = pairs.split(" ").map((pair) => pair.split(":"));
  return new Map(entries.map(([suffix, replacement = ""]) => [suffix, replacement]));
}

const IRREGULAR_STEMS = parseRules(
  "skis:ski skies:sky dying:die lying:lie tying:tie idly:idl gently:gentl ugly:ugli early:earli only:onli " +
    "singly:singl sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes",
);
const INVARIANT_WORDS = new Set(
  "inning outing canning herring earring proceed exceed succeed".split(" "),
);
const STEP_2_RULES = parseRules(
  "tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate ator:ate " +
    "alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble " +
    "ogi:og fulli:ful lessli:less li",
);
const STEP_3_RULES = parseRules(
  "tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative",
);
const STEP_4_RULES = parseRules(
  "al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion",
);
/** @type {Record<string, RegExp | undefined>} What must precede these suffixes. */
const REQUIRED_ENDINGS = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };
const SHORT_SYLLABLE = /^[aeiouy][^aeiouy]$|[^aeiouy][aeiouy][^aeiouywxY]$/;

/** @param {string} word */
export function stemEnglishWord(word) {
  const irregularStem = IRREGULAR_STEMS.get(word);
  if (irregularStem || word.length <= 2) return irregularStem ?? word;
  // "Y" stands for a "y" that is a consonant.
  let stem = word.replace(/(^|[aeiouy])y/g, "$1Y");
  const r1 = /^(gener|commun|arsen)/.exec(stem)?.[0].length ?? findRegion(stem, 0);
  const r2 = findRegion(stem, r1);
  stem = removePlural(stem);
  if (INVARIANT_WORDS.has(stem)) return stem;
  stem = removeParticiple(stem, r1).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  stem = replaceSuffix(stem, STEP_2_RULES, r1);
  stem = replaceSuffix(stem, STEP_3_RULES, stem.endsWith("ative") ? r2 : r1);
  stem = replaceSuffix(stem, STEP_4_RULES, r2);
  const base = stem.slice(0, -1);
  const dropsE = stem.endsWith("e") && base.length >= (SHORT_SYLLABLE.test(base) ? r2 : r1);
  const dropsL = stem.endsWith("ll") && base.length >= r2;
  return (dropsE || dropsL ? base : stem).replaceAll("Y", "y");
}

/**
 * Returns the offset after the first consonant that follows a vowel, from `start` on.
 * @param {string} word
 * @param {number} start
 */
function findRegion(word, start) {
  const offset = word.slice(start).search(/[aeiouy][^aeiouy]/);
  return offset < 0 ? word.length : start + offset + 2;
}

/** @param {string} word */
function removePlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
}

/**
 * @param {string} word
 * @param {number} r1
 */
function removeParticiple(word, r1) {
  const match = /(eed|ed|ing)(ly)?$/.exec(word);
  if (!match) return word;
  const base = word.slice(0, match.index);
  if (match[1] === "eed") return base.length >= r1 ? `${base}ee` : word;
  if (!/[aeiouy]/.test(base)) return word;
  if (/([bdfgmnprt])\1$/.test(base)) return base.slice(0, -1);
  return /(at|bl|iz)$/.test(base) || (base.length === r1 && SHORT_SYLLABLE.test(base))
    ? `${base}e`
    : base;
}

/**
 * Applies the rule for the longest matching suffix, if that lies in the region.
 * @param {string} word
 * @param {Map<string, string>} rules
 * @param {number} regionStart
 */
function replaceSuffix(word, rules, regionStart) {
  for (let start = 0; start < word.length; start++) {
    const [base, suffix] = [word.slice(0, start), word.slice(start)];
    if (!rules.has(suffix)) continue;
    return start >= regionStart && (REQUIRED_ENDINGS[suffix]?.test(base) ?? true)
      ? base + rules.get(suffix)
      : word;
  }
  return word;
}
