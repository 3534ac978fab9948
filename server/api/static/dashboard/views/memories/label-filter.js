// A filter by speaker or role, session or tag. The API matches these exactly, so it suggests them.
import { counted } from "../../format.js";
import { matching } from "../../matching.js";
import { Combobox } from "../../parts/combobox.js";
import { readRecent } from "../../recent-reads.js";
import { go, param } from "../../route.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";

const MOST_LISTED = 1000;
const LABELS = `query Labels($scope: [String!]!, $reach: Reach!, $by: MemoryGrouping!, $first: Int) {
  memoryCounts(scope: $scope, reach: $reach, filter: {anyValidity: true}, groupBy: $by, first: $first) {
    group count
  }
}`;
const SESSIONS = `query SessionNames($scope: [String!]!, $reach: Reach!, $after: String) {
  sessions(scope: $scope, reach: $reach, first: 100, after: $after) {
    nodes { group: name count: memoryCount }
    pageInfo { hasNextPage endCursor }
  }
}`;
const LABELLED = `query Labelled($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter) {
  memories(scope: $scope, reach: $reach, filter: $filter, first: 0) { totalCount }
}`;

/**
 * @typedef {import("../../api/span.js").Span} Span
 * @typedef {{ group: string, count: number }} Count
 * @typedef {{ value: string, name?: string, note?: string }} Option `name` is its URL parameter
 */

/** @param {{ span: Span, names: string[], label: string }} props `names` are URL parameters */
export function LabelFilter({ span, names, label }) {
  const value = names.map(param).find(Boolean) ?? "";
  const [shown, setShown] = useState(value);
  useLayoutEffect(() => setShown(value), [value]);

  /** @param {Option} option */
  function apply({ name = names[0], value }) {
    const changes = names.map((each) => [each, each === name ? value : null]);
    go(Object.fromEntries(changes), { replace: true });
  }

  /** @type {(typed: string, signal: AbortSignal) => Promise<Option[]>} */
  async function suggest(typed, signal) {
    const lists = await Promise.all(names.map((name) => optionsFor(span, name, typed)));
    const found = matching(lists.flat(), typed, (option) => option.value);
    const exact = found.find((option) => option.value === typed);
    if (!exact) return found;
    if (typed !== value && !signal.aborted) apply(exact);
    return [exact, ...found.filter((option) => option !== exact)];
  }

  /** @type {(typed: string, options: Option[]) => void} */
  function enter(typed, [best]) {
    if (!typed.trim()) return apply({ value: "" });
    apply(best ?? { value: typed });
    // The filter may be the same as before, and the input must show it all the same.
    setShown(best?.value ?? typed);
  }

  /** @param {string} typed */
  function type(typed) {
    setShown(typed);
    if (!typed) apply({ value: "" });
  }

  // What was typed and left is no filter, and must not look like one.
  return html`<div class="label-filter" onFocusOut=${() => setShown(value)}>
    <${Combobox}
      aria-label=${label}
      placeholder=${label}
      enterkeyhint="search"
      value=${shown}
      source=${suggest}
      onType=${type}
      onChoose=${apply}
      onEnter=${enter}
    />
  </div>`;
}

/**
 * @param {Span} span
 * @param {string} name
 * @param {string} typed
 * @returns {Promise<Option[]>}
 */
async function optionsFor(span, name, typed) {
  const asked = { ...span, by: name.toUpperCase(), first: MOST_LISTED };
  /** @type {Count[]} */
  const listed =
    name === "session" ? await sessions(span) : (await readRecent(LABELS, asked)).memoryCounts;
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { group, count } of listed) counts.set(group, count + (counts.get(group) ?? 0));
  if (listed.length >= MOST_LISTED && typed.trim() && !counts.has(typed)) {
    const filter = {
      anyValidity: true,
      ...(name === "tag" ? { tags: [typed] } : { [name]: typed }),
    };
    const { totalCount } = (await readRecent(LABELLED, { ...span, filter })).memories;
    if (totalCount) counts.set(typed, totalCount);
  }
  return [...counts].map(([value, count]) => ({
    name,
    value,
    note: `${name === "role" ? "role, " : ""}${counted(count, "memory", "memories")}`,
  }));
}

/** @param {Span} span */
async function sessions(span) {
  /** @type {Count[]} */
  const found = [];
  let pageInfo = { hasNextPage: true, endCursor: null };
  while (pageInfo.hasNextPage && found.length < MOST_LISTED) {
    const page = (await readRecent(SESSIONS, { ...span, after: pageInfo.endCursor })).sessions;
    found.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  return found;
}
