// Suggestions are sought at each pause in typing, among lists that are slow to read.
import { request } from "./api/client.js";
import { onChange } from "./api/feed.js";
import { stringify } from "./vendor/client.js";

const KEPT_MS = 10_000;
/** @type {Map<string, Promise<unknown>>} */
const answers = new Map();
onChange(() => answers.clear());

/**
 * Like `request`, but it gives the same answer for a few seconds, or until something changes.
 * @template [Data=any]
 * @param {string} document
 * @param {object} variables
 */
export function readRecent(document, variables) {
  const asked = stringify([document, variables]);
  if (!answers.has(asked)) {
    const answer = request(document, variables);
    const drop = () => answers.delete(asked);
    answers.set(asked, answer);
    answer.then(() => setTimeout(drop, KEPT_MS), drop);
  }
  return /** @type {Promise<Data>} */ (answers.get(asked));
}
