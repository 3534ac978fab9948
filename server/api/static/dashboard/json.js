// JSON as people read and type it. An integer past 2^53 is a bigint, which JSON.stringify refuses
// and JSON.parse rounds.
import { parse, stringify } from "./vendor/client.js";

/**
 * @param {unknown} value
 * @returns {string} indented by two spaces
 */
export function showJson(value) {
  if (typeof value !== "object" || !value) return stringify([value]).slice(1, -1);
  const isList = Array.isArray(value);
  const lines = Object.entries(value).map(
    ([name, each]) => (isList ? "" : `${showJson(name)}: `) + showJson(each),
  );
  const inside = lines.length ? `${`\n${lines.join(",\n")}`.replaceAll("\n", "\n  ")}\n` : "";
  const [open, close] = isList ? "[]" : "{}";
  return open + inside + close;
}

/**
 * @param {string} text
 * @param {string} field the form's field, beside which a mistake is shown
 * @returns {unknown}
 */
export function parseJson(text, field) {
  try {
    JSON.parse(text);
    // The parser looks for long integers only within a list or an object.
    return /** @type {unknown[]} */ (parse(`[${text}]`))[0];
  } catch (cause) {
    throw new Error(`${field}: must be JSON. ${Object(cause).message}`, { cause });
  }
}
