// The key that requests carry, and the dialog that asks for it.

/** @typedef {{ role: string, scope: string[] }} Viewer */

// The dashboard's entry, so that one key serves both pages in a browser tab.
const ENTRY = "reverie.key";
const VIEWER = "query Viewer { viewer { role scope } }";
const REFUSED = "The key is not valid, or no longer is.";
export const UNAUTHORIZED = 401;
export const endpoint = location.origin + location.pathname;

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("key-dialog"));
const input = /** @type {HTMLInputElement} */ (document.getElementById("key"));
const problem = /** @type {HTMLElement} */ (document.getElementById("key-problem"));

let key = inSession((session) => session.getItem(ENTRY)) ?? "";
/** @type {Promise<Viewer | null> | null} */
let asking = null;
/** @type {Viewer | null} */
let accepted = null;

export function authorization() {
  return key ? `Bearer ${key}` : null;
}

/** What the caller may do, after asking for a key if one is needed. Null if that is not known. */
export async function identify() {
  try {
    return (await viewerWith(key)) ?? (await askForKey());
  } catch {
    return null; // GraphiQL's first request will show what is wrong.
  }
}

/**
 * Drops the key that was refused, and asks for another. Null if none is given.
 * @returns {Promise<Viewer | null>}
 */
export function askForKey() {
  asking ??= new Promise((resolve) => {
    problem.textContent = key ? REFUSED : "";
    keep("");
    accepted = null;
    const finish = () => {
      input.value = "";
      asking = null;
      resolve(accepted);
    };
    dialog.addEventListener("close", finish, { once: true });
    dialog.showModal();
  });
  return asking;
}

document.getElementById("key-later")?.addEventListener("click", () => dialog.close());

dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const given = input.value.trim();
  problem.textContent = "";
  try {
    if (!/^[!-~]+$/.test(given)) throw new Error("A key is ASCII, with no spaces.");
    const viewer = await viewerWith(given);
    if (!viewer) throw new Error(REFUSED);
    if (!dialog.open) return;
    keep(given);
    accepted = viewer;
    dialog.close();
  } catch (error) {
    problem.textContent = error instanceof Error ? error.message : String(error);
    input.focus();
    input.select();
  }
});

/**
 * @param {string} candidate
 * @returns {Promise<Viewer | null>} null if the server refuses it
 */
async function viewerWith(candidate) {
  const headers = new Headers({ "content-type": "application/json" });
  if (candidate) headers.set("authorization", `Bearer ${candidate}`);
  const body = JSON.stringify({ query: VIEWER });
  const response = await fetch(endpoint, { method: "POST", headers, body }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === UNAUTHORIZED) return null;
  const viewer = (await response.json().catch(() => null))?.data?.viewer;
  if (!viewer) throw new Error(`The server could not check the key (HTTP ${response.status}).`);
  return viewer;
}

/** @param {string} value */
function keep(value) {
  key = value;
  inSession((session) => (value ? session.setItem(ENTRY, value) : session.removeItem(ENTRY)));
}

/**
 * Where the browser blocks storage, the key lasts as long as the page.
 * @template T
 * @param {(session: Storage) => T} action
 */
function inSession(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null;
  }
}
