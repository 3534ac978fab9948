// Forgetting a selection, or all that a filter matches.
import { request } from "../../api/client.js";
import { moment, path, words } from "../../format.js";
import { openDialog } from "../../parts/dialog-host.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { EraseDialog, memories } from "./erase-dialog.js";

const IDS_PER_CALL = 100;
const REMAINING =
  "query Remaining($ids: [ID!]!) { nodes(ids: $ids) { id ... on Memory { scope } } }";
const FORGET = "mutation ForgetSelected($ids: [ID!]!) { forget(ids: $ids) { ids } }";
const MATCHES = `query Erasable($scope: [String!]!, $reach: Reach!, $all: MemoryFilter, $listed: MemoryFilter) {
  all: memories(scope: $scope, reach: $reach, filter: $all, first: 100) { totalCount nodes { id } }
  listed: memories(scope: $scope, reach: $reach, filter: $listed, first: 0) { totalCount }
}`;
const FORGET_MATCHES = `mutation ForgetMatching($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter!) {
  forgetMemories(scope: $scope, reach: $reach, filter: $filter) { count ids }
}`;

/** @typedef {import("../../parts/form-dialog.js").Attempt} Attempt */
/** @typedef {Record<string, unknown>} Filter */

/** @type {Record<string, (value: string) => string>} */
const CONDITIONS = {
  kinds: (kind) => `Of the kind ${words(kind)}`,
  speaker: (name) => `Said by “${name}”`,
  role: (name) => `With the role “${name}”`,
  session: (name) => `In the session “${name}”`,
  tags: (name) => `Tagged “${name}”`,
  entityId: () => "Mentioning the entity in the filter",
  since: (time) => `From ${moment(time)} on`,
  until: (time) => `Before ${moment(time)}`,
};

/**
 * What a filter says, apart from validity, which an erasure ignores.
 * @param {Filter} filter
 */
export const conditionsOf = (filter) =>
  Object.entries(filter).filter(([name, value]) => name in CONDITIONS && value !== undefined);

/**
 * @param {string[]} selected
 * @param {string[]} scope the one that is open
 * @param {() => void} onDone
 */
export function forgetSelected(selected, scope, onDone) {
  async function count() {
    const pages = await Promise.all(batches(selected).map((ids) => request(REMAINING, { ids })));
    const found = pages.flatMap(({ nodes }) => nodes).filter(Boolean);
    const above = found.filter((each) => each.scope.length < scope.length).length;
    return { total: found.length, ids: found.map(({ id }) => id), above };
  }
  /** @type {(count: { ids: string[] }, fields: unknown, attempt: Attempt) => Promise<string>} */
  async function erase(counted, _, { write }) {
    for (const ids of batches(counted.ids)) closeIfErased((await write(FORGET, { ids })).forget);
    onDone();
    return outcome(counted.ids.length);
  }
  /** @param {{ total: number, above: number }} count */
  const describe = ({ total, above }) => html`
    <p>This erases the <strong>${memories(total)}</strong> that you selected.</p>
    ${above > 0 && html`<p class="warning">That includes ${memories(above)} of the scopes above, which others read too.</p>`}
  `;
  openDialog(
    html`<${EraseDialog} title="Forget the selection?" ...${{ count, describe, erase }} />`,
  );
}

/**
 * @param {{ scope: string[], reach: string }} span
 * @param {Filter} listed the filter of the list
 */
export function forgetMatching({ scope, reach }, listed) {
  const span = { scope, reach: reach === "WITH_ANCESTORS" ? "EXACT" : reach };
  const conditions = conditionsOf(listed);
  const filter = { ...Object.fromEntries(conditions), anyValidity: true };

  async function count() {
    const found = await request(MATCHES, { ...span, all: filter, listed });
    /** @type {{ totalCount: number, nodes: { id: string }[] }} */
    const { totalCount: total, nodes } = found.all;
    const ids = nodes.length === total ? nodes.map(({ id }) => id) : undefined;
    return { total, ids, hidden: total - found.listed.totalCount };
  }
  /** @type {(count: unknown, fields: unknown, attempt: Attempt) => Promise<string>} */
  async function erase(_count, _fields, { write }) {
    const { forgetMemories } = await write(FORGET_MATCHES, { ...span, filter });
    closeIfErased(forgetMemories);
    return outcome(forgetMemories.count);
  }
  /** @param {{ total: number, hidden: number }} count */
  const describe = ({ total, hidden }) => html`
    <p>
      This erases <strong>${memories(total)}</strong> in <bdi>${path(scope)}</bdi>
      ${span.reach === "WITH_DESCENDANTS" && " and the scopes below it"}:
    </p>
    <ul>
      ${conditions.map(([name, value]) => html`<li>${CONDITIONS[name]?.(String(value))}</li>`)}
    </ul>
    ${!listed.anyValidity && hidden > 0 && html`<p class="warning">That includes ${memories(hidden)} that “True now” hides from the list.</p>`}
    ${reach !== span.reach && html`<p class="warning">The list also shows the scopes above. Nothing in those is erased.</p>`}
  `;
  openDialog(
    html`<${EraseDialog} title="Forget all that match?" ...${{ count, describe, erase }} />`,
  );
}

/** @param {number} count */
const outcome = (count) => (count ? `Forgot ${memories(count)}.` : "Nothing was left to forget.");

/** @param {{ ids: string[] }} erased */
function closeIfErased({ ids }) {
  if (ids.includes(param("open") ?? "")) go({ open: null }, { replace: true });
}

/** @param {string[]} ids */
const batches = (ids) =>
  Array.from({ length: Math.ceil(ids.length / IDS_PER_CALL) }, (_, index) =>
    ids.slice(index * IDS_PER_CALL, (index + 1) * IDS_PER_CALL),
  );
