// What GraphiQL keeps in localStorage, less every header: a header may hold a key.
// GraphiQL's own setting covers only the tabs, and its history stores headers regardless.

const PREFIX = "graphiql:";
const TABS = `${PREFIX}tabState`;
const QUERY = `${PREFIX}query`;
const LISTS = [`${PREFIX}queries`, `${PREFIX}favorites`];
const NEVER_KEPT = [`${PREFIX}headers`, `${PREFIX}shouldPersistHeaders`];

export const storage = {
  /** @param {string} name */
  getItem: (name) => local()?.getItem(name) ?? null,
  /** @param {string} name */
  removeItem: (name) => local()?.removeItem(name),
  /** @type {(name: string, value: string) => void} */
  setItem(name, value) {
    const kept = withoutHeaders(name, value);
    if (kept === null) storage.removeItem(name);
    else local()?.setItem(name, kept);
  },
  get length() {
    return names().length;
  },
  clear() {
    for (const name of names()) storage.removeItem(name);
  },
};

/** Earlier releases stored headers. */
export function removeStoredHeaders() {
  for (const name of names()) rewrite(name, (value) => value);
}

/**
 * Changes the query of each stored tab.
 * @param {(query: string) => string} change
 */
export function rewriteTabs(change) {
  rewrite(QUERY, change);
  rewrite(TABS, (tabs) =>
    JSON.stringify(JSON.parse(tabs), (field, value) =>
      field === "query" && typeof value === "string" ? change(value) : value,
    ),
  );
}

/** @type {(name: string, change: (value: string) => string) => void} */
function rewrite(name, change) {
  const value = storage.getItem(name);
  try {
    if (value !== null) storage.setItem(name, change(value));
  } catch {
    storage.removeItem(name); // It no longer fits, and must not stay as it was.
  }
}

/** @type {(name: string, value: string) => string | null} */
function withoutHeaders(name, value) {
  if (NEVER_KEPT.includes(name)) return null;
  if (name !== TABS && !LISTS.includes(name)) return value;
  // GraphiQL drops all the tabs if one lacks the field.
  const none = name === TABS ? null : undefined;
  try {
    return JSON.stringify(JSON.parse(value), (field, each) => (field === "headers" ? none : each));
  } catch {
    return null;
  }
}

function names() {
  return Object.keys(local() ?? {}).filter((name) => name.startsWith(PREFIX));
}

function local() {
  try {
    return localStorage;
  } catch {
    return null; // The browser blocks storage.
  }
}
