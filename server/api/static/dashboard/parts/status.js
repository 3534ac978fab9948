// A brief message about what was just done.
import { html, signal } from "../vendor/preact.js";

const SHOWN_MS = 6000;
const message = signal("");
/** @type {ReturnType<typeof setTimeout> | undefined} */
let ending;

/**
 * @param {string} text no text of a record, which may be erased while this shows
 * @param {{ stays?: boolean }} [options] whether it stays until the next message
 */
export function notify(text, { stays = false } = {}) {
  clearTimeout(ending);
  message.value = text;
  if (!stays && text) ending = setTimeout(notify, SHOWN_MS, "");
}

/** It is always on the page, since a screen reader reads only the changes to such a region. */
export function Status() {
  return html`<p class="status" role="status" aria-label="Last action">${message.value}</p>`;
}
