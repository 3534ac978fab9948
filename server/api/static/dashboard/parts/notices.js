import { plainWords } from "../errors.js";
import { html } from "../vendor/preact.js";

export function Problem({ error }) {
  if (!error) return null;
  return html`<p class="problem" role="alert">${plainWords(error)}</p>`;
}

export function Empty({ children }) {
  return html`<div class="empty">${children}</div>`;
}

/** What stands in for a read's data until there is some. */
export function Pending({ error }) {
  return error
    ? html`<${Problem} error=${error} />`
    : html`<div class="empty loading">Loading…</div>`;
}
