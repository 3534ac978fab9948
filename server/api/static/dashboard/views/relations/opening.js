// Reads a record afresh before its dialog opens.
import { request } from "../../api/client.js";
import { plainWords } from "../../errors.js";
import { notify } from "../../parts/status.js";

const SLOW_MS = 300;
let isOpening = false;

/**
 * @template Found
 * @param {string} query of `node(id: $id)`
 * @param {string} id
 * @param {(record: Found) => void} open
 */
export async function withRecord(query, id, open) {
  if (isOpening) return;
  isOpening = true;
  const slow = setTimeout(notify, SLOW_MS, "Loading…", { stays: true });
  try {
    const { node } = await request(query, { id });
    notify(node ? "" : "This has been forgotten.");
    if (node) open(node);
  } catch (error) {
    notify(plainWords(/** @type {Error} */ (error)));
  } finally {
    clearTimeout(slow);
    isOpening = false;
  }
}
