// Finding a name by part of it, whatever the case or the accents.

/** Letters that Unicode does not split into a plain letter and a mark. */
const PLAIN = new Map(
  Object.entries({ ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" }),
);

/** @param {string} text */
export const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/./gu, (letter) => PLAIN.get(letter) ?? letter);

/**
 * The items whose names hold every typed word: first the same name, then those that begin so, then
 * those with words that begin so.
 * @template Item
 * @param {readonly Item[]} items
 * @param {string} typed
 * @param {(item: Item) => string} [nameOf]
 */
export function matching(items, typed, nameOf = String) {
  const wanted = folded(typed).trim();
  const words = wanted.split(/\s+/);
  /** @param {string} name */
  function rank(name) {
    const parts = name.split(/[^\p{L}\p{N}]+/u);
    const beginsWords = words.every((word) => parts.some((part) => part.startsWith(word)));
    return [name === wanted, name.startsWith(wanted), beginsWords, true].indexOf(true);
  }
  return items
    .map((item) => ({ item, name: folded(nameOf(item)) }))
    .filter(({ name }) => words.every((word) => name.includes(word)))
    .map(({ item, name }) => ({ item, rank: rank(name) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
