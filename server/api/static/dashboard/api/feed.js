// The page's one `changes` subscription. It selects no content: views read what they show, so
// a bulk import costs little, and erased text is never left behind in a log.
import { isLostCursor, subscribe } from "./client.js";
import { covers } from "./span.js";
import { connection, watchedSince } from "./state.js";

const CHANGES = `subscription Changes($scope: [String!]!, $reach: Reach!, $after: Cursor) {
  changes(scope: $scope, reach: $reach, after: $after) { kind cursor at scope type recordId node { revision } }
}`;
const KEPT_PER_TYPE = 25;
const FRESH_MS = 4000;

const listeners = new Set();
const recent = new Map();
let received = 0;

/** Follows a scope until the returned function is called. */
export function followChanges({ scope, reach }) {
  let after = null;
  let wasLive = false;
  watchedSince.value = undefined;
  connection.value = { state: "connecting" };
  return subscribe(CHANGES, () => ({ scope, reach, after }), {
    next({ changes: change }) {
      after = change.cursor;
      if (change.kind !== "CHECKPOINT") {
        keep(change);
        announce(change.type, change.kind === "DELETED");
      } else if (connection.peek().state !== "live") {
        // All later writes will be announced, so what is read from here on cannot go stale.
        connection.value = { state: "live" };
        watchedSince.value ??= Date.now();
        wasLive = true;
        announce();
      }
    },
    interrupted(error, willRetry) {
      if (isLostCursor(error)) {
        after = null;
        watchedSince.value = undefined;
        recent.clear();
      }
      const retrying = wasLive ? "reconnecting" : "unreachable";
      connection.value = { state: willRetry ? retrying : "stopped", error };
    },
  });
}

/** The listener gets the type of record that changed, or nothing if any may have, and whether it was erased. */
export function onChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announce(type, isErasure) {
  for (const listener of listeners) listener(type, isErasure);
}

/** The latest changes within a span, of one type or of all; newest first. */
export function recentChanges(span, type) {
  const changes = type ? (recent.get(type) ?? []) : [...recent.values()].flat();
  return changes
    .filter(({ scope }) => covers(span, scope))
    .sort((a, b) => b.number - a.number)
    .slice(0, KEPT_PER_TYPE);
}

export function justChanged(memoryId) {
  const since = performance.now() - FRESH_MS;
  return recent.get("MEMORY")?.some((each) => each.recordId === memoryId && each.heardAt > since);
}

function keep(change) {
  const earlier = recent.get(change.type)?.slice(1 - KEPT_PER_TYPE) ?? [];
  recent.set(change.type, [
    ...earlier,
    { ...change, number: ++received, heardAt: performance.now() },
  ]);
}
