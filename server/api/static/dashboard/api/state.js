// Who is looking, and whether what they see is current.
import { signal } from "../vendor/preact.js";

/**
 * @typedef {object} Viewer
 * @property {"READ" | "WRITE" | "ADMIN"} role
 * @property {string[]} scope
 * @property {boolean} readsAncestors
 * @property {string | null} expiresAt set only for a token
 */
/** @typedef {"connecting" | "live" | "unreachable" | "reconnecting" | "stopped"} FeedState */

/** It is known before any view is shown. */
export const viewer = signal(/** @type {Viewer} */ (/** @type {unknown} */ (null)));

/** The feed is `unreachable` if it has never been live; `error` says why it is not live. */
export const connection = signal(
  /** @type {{ state: FeedState, error?: Error }} */ ({ state: "connecting" }),
);

/** Since when the feed has missed no change to the scopes that it now follows. */
export const watchedSince = signal(/** @type {number | undefined} */ (undefined));

/** How many of the page's reads the server or the network has failed, and not yet answered. */
export const failedReads = signal(0);

/** Counts a read as failed until the returned function is called. */
export function countFailedRead() {
  failedReads.value = failedReads.peek() + 1;
  return () => {
    failedReads.value = failedReads.peek() - 1;
  };
}
