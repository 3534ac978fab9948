// Marks a question's words in an excerpt. It only approximates the server's stemming.
import { html } from "../../vendor/preact.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const GRAMMAR = new Set(
  `a an and are as at be by did do does for from had has have he her his how i in is it me my of on
  or she that the their they this to was we were what when where which who why will with you your`.split(
    /\s+/,
  ),
);
// In these scripts a word's edges are unmarked, or particles are attached to it.
const RUN_TOGETHER = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

export function highlight(excerpt, question) {
  const terms = [...segmenter.segment(question)]
    .filter(({ segment, isWordLike }) => isWordLike && !GRAMMAR.has(segment.toLowerCase()))
    .map(({ segment }) => stem(segment));
  const matches = (word) =>
    terms.some((term) => (RUN_TOGETHER.test(term) ? word.includes(term) : word === term));
  const pieces = [""];
  for (const { segment, isWordLike } of segmenter.segment(excerpt)) {
    if (isWordLike && matches(stem(segment))) pieces.push(html`<mark>${segment}</mark>`, "");
    else pieces[pieces.length - 1] += segment;
  }
  return pieces;
}

function stem(word) {
  const folded = word
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/['’]s$/, "");
  return folded.replace(/(?<=\w{3})(ing|ie[sd]|e[sd]|[sey])$/, "").replace(/([a-z])\1$/, "$1");
}
