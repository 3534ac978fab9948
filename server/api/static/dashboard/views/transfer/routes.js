// What the export and import routes have in common.
import { key, locked } from "../../api/client.js";
import { plainWords } from "../../errors.js";
import { parse } from "../../vendor/client.js";

/**
 * @param {"export" | "import"} route
 * @param {string[]} scope
 */
export const address = (route, scope) =>
  `${route}?${new URLSearchParams(scope.map((name) => ["scope", name]))}`;

/** @returns {Record<string, string>} */
export const authorization = () => (key.peek() ? { authorization: `Bearer ${key.peek()}` } : {});

/**
 * @param {string} line
 * @returns {any} nothing if it is not JSON
 */
export function parseLine(line) {
  try {
    return parse(line);
  } catch {
    return undefined;
  }
}

/**
 * The API's error in an answer, if it has one. A refused key locks the page.
 * @param {any} answer
 * @returns {{ code: string, sentence: string } | undefined}
 */
export function errorIn(answer) {
  const error = answer?.errors?.[0];
  if (typeof error?.message !== "string") return undefined;
  if (error.extensions?.code === "UNAUTHENTICATED") locked.value = true;
  return { code: error.extensions?.code, sentence: plainWords(error) };
}
