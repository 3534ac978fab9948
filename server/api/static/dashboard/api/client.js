// Queries, mutations and subscriptions, through the TypeScript client.
import { path } from "../format.js";
import { storedSignal } from "../storage.js";
import { isTemporary, ReverieError, Transport } from "../vendor/client.js";
import { computed, signal } from "../vendor/preact.js";
import { viewer } from "./state.js";

const SILENCE_MS = 20_000;
const RESUBSCRIBE_MS = 2000;

export const endpoint = new URL("graphql", location.href).href;
/** @type {import("../vendor/preact.js").Signal<string>} */
export const key = storedSignal("sessionStorage", "reverie.key");
/** Whether the server wants a key, or another one. */
export const locked = signal(false);

// A call is tried once, so that its failure is shown at once.
const transport = computed(
  () => new Transport({ url: endpoint, key: key.value, retryMs: 0, silenceMs: SILENCE_MS }),
);

/**
 * @template [Data=any]
 * @param {string} document
 * @param {object} [variables]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Data>}
 */
export async function request(document, variables = {}, signal = undefined) {
  const sentKey = key.peek();
  try {
    return /** @type {Data} */ (await transport.peek().call(document, variables, false, signal));
  } catch (error) {
    throw noted(error, sentKey);
  }
}

/**
 * Keeps a subscription open until the returned function is called.
 * @template [Data=any]
 * @param {string} document
 * @param {() => object} variables called for each connection
 * @param {object} listener
 * @param {(data: Data) => void} listener.next
 * @param {(error: ReverieError, willRetry: boolean) => void} listener.interrupted
 */
export function subscribe(document, variables, { next, interrupted }) {
  const ended = new AbortController();
  const { signal } = ended;
  /** @param {ReverieError} error */
  const onRetry = (error) => interrupted(noted(error), true);

  async function follow() {
    try {
      const following = { variables, signal, onRetry, retryMs: Infinity };
      for await (const data of transport.peek().follow(document, following)) {
        next(/** @type {Data} */ (data));
      }
    } catch (caught) {
      if (signal.aborted) return;
      const error = noted(caught);
      const willRetry = isTemporary(error) || isLostCursor(error);
      interrupted(error, willRetry);
      if (willRetry) setTimeout(follow, isLostCursor(error) ? 250 : RESUBSCRIBE_MS);
    }
  }

  follow();
  return () => ended.abort();
}

/** @param {ReverieError} error */
export const isLostCursor = ({ code }) => code === "CURSOR_EXPIRED" || code === "BAD_CURSOR";

/**
 * @param {unknown} caught
 * @param {string} [sentKey] a late refusal of an earlier key does not lock the page
 */
function noted(caught, sentKey = key.peek()) {
  const error = caught instanceof ReverieError ? caught : new ReverieError(String(caught));
  if (error.code === "UNAUTHENTICATED" && sentKey === key.peek()) locked.value = true;
  if (error.code === "FORBIDDEN" && error.message.startsWith("scope: this key reaches only")) {
    error.message = `scope: is beyond this key, which reaches ${path(viewer.peek().scope)} and below`;
  }
  // The client's own messages name the address, and are meant for programmers.
  if (isTemporary(error) && error.message.includes(endpoint)) {
    error.message = "The server cannot be reached.";
  }
  return error;
}
