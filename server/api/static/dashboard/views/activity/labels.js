// What each change is called. It is read anew each time, so erased text goes.
import { clip, path, statement } from "../../format.js";

const RECORDS = `query Labels($ids: [ID!]!) {
  nodes(ids: $ids) {
    id
    ... on ScopedRecord { revision }
    ... on Memory { text }
    ... on Reminder { text }
    ... on Entity { name }
    ... on Episode { title }
    ... on SessionLog { name: session }
    ... on ScopeState { scope }
    ... on Relation { predicate subject { name } object { name } }
  }
}`;
const HISTORIES = `query EarlierLabels($ids: [ID!]!, $depth: Int!) {
  nodes(ids: $ids) { id ... on Memory { history(first: $depth) { revision text } } }
}`;
const DEEPEST = 25;
/** Their labels never change. */
const FIXED = ["SESSION_LOG", "SCOPE_STATE"];

/** @typedef {{ type: string, recordId: string, node: { revision: number } | null }} Change */
/** @typedef {(document: string, variables: object) => Promise<any>} Ask */

/**
 * Gives each change the `label` that its record then had. Only memories keep their earlier text, so
 * another record that has changed since is named as it is now, and marked `isLater`.
 * @param {Ask} ask
 * @param {Change[]} changes
 */
export async function withLabels(ask, changes) {
  const records = await read(ask, RECORDS, changes);
  /** @param {Change} change */
  const revisionsSince = ({ recordId, node }) =>
    (records.get(recordId)?.revision ?? 0) - (node?.revision ?? 0);
  const edited = changes.filter((each) => each.type === "MEMORY" && revisionsSince(each) > 0);
  const depth = Math.min(Math.max(...edited.map(revisionsSince)), DEEPEST);
  const histories = await read(ask, HISTORIES, edited, { depth });

  return changes.map((change) => {
    const record = records.get(change.recordId);
    if (!record) return change;
    /** @type {{ revision: number, text: string }[] | undefined} */
    const history = histories.get(change.recordId)?.history;
    const earlier = history?.find(({ revision }) => revision === change.node?.revision);
    const isLater = !earlier && revisionsSince(change) > 0 && !FIXED.includes(change.type);
    return { ...change, label: clip(labelOf(earlier ?? record), 200), isLater };
  });
}

/**
 * @param {Ask} ask
 * @param {string} document
 * @param {Change[]} changes
 * @param {object} [variables]
 * @returns {Promise<Map<string, any>>} the changes' records that still exist, by id
 */
async function read(ask, document, changes, variables) {
  const ids = [...new Set(changes.map(({ recordId }) => recordId))];
  /** @type {({ id: string } | null)[]} */
  const nodes = ids.length ? (await ask(document, { ids, ...variables })).nodes : [];
  return new Map(nodes.flatMap((node) => (node ? [[node.id, node]] : [])));
}

/** @param {any} record */
function labelOf(record) {
  if (record.predicate) return statement(record);
  return record.text ?? record.name ?? record.title ?? path(record.scope);
}
