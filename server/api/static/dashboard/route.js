// The view lives in the URL's query, so that it can be shared, reloaded and gone back from.
import { html, signal } from "./vendor/preact.js";

const query = signal(new URLSearchParams(location.search));
const readLocation = () => (query.value = new URLSearchParams(location.search));
addEventListener("popstate", readLocation);

export const param = (name) => query.value.get(name) || undefined;
export const params = (name) => query.value.getAll(name);

/** Changes that drop every parameter but those named. */
export function keepOnly(...names) {
  const dropped = [...query.value.keys()].filter((name) => !names.includes(name));
  return Object.fromEntries(dropped.map((name) => [name, null]));
}

export const toScope = (scope) => ({ ...keepOnly("view", "reach", "q"), scope });
export const toView = (view, more) => ({ ...keepOnly("scope", "reach", "q"), view, ...more });

export function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", hrefWith(changes));
  readLocation();
}

export function Link({ to, children, ...attributes }) {
  function follow(event) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to);
  }
  return html`<a href=${hrefWith(to)} onClick=${follow} ...${attributes}>${children}</a>`;
}

function hrefWith(changes) {
  const next = new URLSearchParams(query.value);
  for (const [name, value] of Object.entries(changes)) {
    next.delete(name);
    for (const each of [value].flat()) if (each) next.append(name, each);
  }
  return next.size ? `?${next}` : "./";
}
