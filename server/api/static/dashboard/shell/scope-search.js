// Finding a scope by any part of its path. The API lists one level at a time, so this walks the tree.
import { isSameScope } from "../api/span.js";
import { viewer } from "../api/state.js";
import { folded, matching } from "../matching.js";
import { readRecent } from "../recent-reads.js";

const LEVEL = `query ScopeNames($scope: [String!]!, $after: String) {
  scopes(scope: $scope, first: 100, after: $after) {
    nodes { path hasChildren }
    pageInfo { hasNextPage endCursor }
  }
}`;
const HELD = `query Held($scope: [String!]!) {
  memories(scope: $scope, reach: WITH_DESCENDANTS, filter: {anyValidity: true}, first: 1) { nodes { id } }
}`;
const READS_AT_ONCE = 6;
const MOST_ROUNDS = 10;

/** @typedef {{ value: string, path: string[], note?: string, isEmpty?: boolean }} Found */

/** @param {string} typed */
const namesIn = (typed) =>
  typed
    .split("/")
    .map((name) => name.trim())
    .filter(Boolean);

/**
 * The path that was typed, whether or not it repeats the key's own scope.
 * @param {string} typed
 */
export function typedPath(typed) {
  const [root, names] = [viewer.value.scope, namesIn(typed)];
  const start = root.findIndex((_, from) =>
    root.slice(from).every((name, index) => folded(name) === folded(names[index] ?? "")),
  );
  return [...root, ...names.slice(start < 0 ? 0 : root.length - start)];
}

/**
 * The scopes that match, best first. The typed path comes last if it holds nothing.
 * @param {string} typed
 * @param {AbortSignal} signal
 * @returns {Promise<Found[]>}
 */
export async function findScopes(typed, signal) {
  const [names, exact] = [namesIn(typed), typedPath(typed)];
  const { paths, isWhole } = await walk(names.map(folded), signal);
  /** @param {string[]} path */
  const isExact = (path) => isSameScope(path, exact);
  /** @param {string[]} path */
  const isNamed = (path) => folded(path.at(-1) ?? "") === folded(names.at(-1) ?? "");
  const others = matching(paths, names.join(" "), (path) => path.join(" "))
    .filter((path) => !isExact(path))
    .sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)))
    .map((path) => ({ value: path.join("/"), path }));
  if (!names.length) return others;

  const own = { value: exact.join("/"), path: exact };
  const exists =
    exact.length === viewer.value.scope.length ||
    paths.some(isExact) ||
    (!isWhole && (await readRecent(HELD, { scope: exact })).memories.nodes.length > 0);
  if (exists) return [own, ...others];
  const note = isWhole ? "new, empty" : "empty; not every scope was searched";
  return [...others.slice(0, 10), { ...own, note, isEmpty: true }];
}

/**
 * The path that a field names. `maya` more likely means acme/maya than a new scope, and is refused.
 * @param {string} typed
 * @param {Found | null} chosen a suggestion's own path is right even where a name holds a slash
 */
export async function scopeMeant(typed, chosen) {
  if (chosen?.value === typed) return chosen.path;
  const path = typedPath(typed);
  const [best] = namesIn(typed).length ? await findScopes(typed, new AbortController().signal) : [];
  if (best && best.value !== path.join("/")) {
    throw new Error(`scope: is new, but ${best.value} exists. Choose either from the list`);
  }
  return path;
}

/**
 * Reads the upper levels first, and before those, the branches that were named.
 * @param {string[]} names
 * @param {AbortSignal} signal
 */
async function walk(names, signal) {
  /** @type {string[][]} */
  const paths = [];
  /** @type {{ scope: string[], after?: string }[]} */
  const unread = [{ scope: viewer.value.scope }];
  /** @param {{ scope: string[] }} level */
  const named = ({ scope }) => scope.filter((name) => names.includes(folded(name))).length;
  for (let round = 0; round < MOST_ROUNDS && unread.length && !signal.aborted; round++) {
    const levels = unread.sort((a, b) => named(b) - named(a)).splice(0, READS_AT_ONCE);
    const pages = await Promise.all(
      levels.map(async (level) => ({ ...level, ...(await readRecent(LEVEL, level)).scopes })),
    );
    for (const { scope, nodes, pageInfo } of pages) {
      if (pageInfo.hasNextPage) unread.unshift({ scope, after: pageInfo.endCursor });
      for (const { path, hasChildren } of nodes) {
        paths.push(path);
        if (hasChildren) unread.push({ scope: path });
      }
    }
  }
  return { paths, isWhole: !unread.length };
}
