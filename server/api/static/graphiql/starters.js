// Fits the starter tabs to what a key may use.
import { starterTabs } from "./tabs.js";

/** @typedef {import("./key.js").Viewer} Viewer */

const MAX_SEGMENTS = 8;
const SCOPE = /(?<=^ {4}scope: )\[.*\]$/m;
const OUTDATED_ADVICE = /^# If the server has a key, each tab's Headers\n# need .*\n/m;

/** @param {Viewer} viewer */
export function startersFor(viewer) {
  return starterTabs
    .filter(({ query }) => viewer.role !== "READ" || !/^mutation/m.test(query))
    .map(({ query }) => ({ query: withScope(query, scopeFor(viewer)) }));
}

/**
 * A starter that was stored under another key moves into this key's reach. Other queries stay.
 * @param {string} stored
 * @param {Viewer} viewer
 */
export function refit(stored, viewer) {
  const query = stored.replace(OUTDATED_ADVICE, "");
  if (!starterTabs.some((tab) => withScope(tab.query, []) === withScope(query, []))) return stored;
  try {
    const scope = JSON.parse(SCOPE.exec(query)?.[0] ?? "");
    const isAllowed = viewer.scope.every((segment, depth) => scope[depth] === segment);
    return isAllowed ? query : withScope(query, scopeFor(viewer));
  } catch {
    return stored; // Its scope was written by hand.
  }
}

/**
 * The samples go below the key's own scope, where its agent does not recall them.
 * @param {Viewer} viewer
 */
function scopeFor({ role, scope }) {
  return role === "READ" || scope.length === MAX_SEGMENTS ? scope : [...scope, "demo"];
}

/** @type {(query: string, scope: string[]) => string} */
function withScope(query, scope) {
  return query.replace(SCOPE, () => `[${scope.map((each) => JSON.stringify(each)).join(", ")}]`);
}
