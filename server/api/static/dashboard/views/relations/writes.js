// The mutations behind the dialogs. Recall finds memories, not relations, so each change is also
// stored as a fact. Every step can be repeated, and only `forget` erases what was said.
import { request } from "../../api/client.js";
import { write } from "../../api/write.js";
import { isStated } from "../../format.js";
import { never, noLonger, sentence } from "./wording.js";

/**
 * @typedef {{ id: string, name: string }} Entity
 * @typedef {{ id: string, text: string, tags: string[], occurredAt: string, relations: Relation[] }} Source
 *
 * @typedef {object} Statement
 * @property {string[]} scope
 * @property {Entity} subject
 * @property {string} predicate
 * @property {Entity} object
 * @property {boolean} exclusive
 * @property {string | null} validFrom
 * @property {string | null} validTo
 *
 * @typedef {Statement & { id: string, weight: number, sources: Source[] }} Relation
 */

const NOTE_TAG = "correction";

export const RELATION = `query Relation($id: ID!) {
  node(id: $id) {
    ... on Relation {
      id scope predicate exclusive validFrom validTo weight
      subject { id name } object { id name }
      sources(first: 20) {
        id text tags occurredAt
        relations(first: 40) { id predicate validTo subject { name } object { name } }
      }
    }
  }
}`;
const SOURCES = `query Sources($id: ID!, $after: String) {
  node(id: $id) {
    ... on Relation {
      sourcesConnection(after: $after) { nodes { id tags } pageInfo { hasNextPage endCursor } }
    }
  }
}`;
const REMEMBER = `remember(scope: $scope, memories: [$note]) {
  memories { id createdAt relations { id predicate weight createdAt } }
}`;
const NOTE = `mutation Note($scope: [String!]!, $note: MemoryInput!) { ${REMEMBER} }`;
// Ended first, or a later repeat of the old words would end the new relation.
const END_AND_NOTE = `mutation EndAndNote($id: ID!, $at: DateTime!, $scope: [String!]!, $note: MemoryInput!) {
  endRelation(id: $id, at: $at) { id }
  ${REMEMBER}
}`;
const END = `mutation End($id: ID!, $at: DateTime!, $sourceId: ID!) {
  endRelation(id: $id, at: $at, sourceId: $sourceId) { id }
}`;
const RELATE = `mutation Relate($scope: [String!]!, $relation: RelationInput!) {
  relate(scope: $scope, relation: $relation) { id }
}`;
const OUTDATE = `mutation Outdate($id: ID!, $at: DateTime!) {
  revise(id: $id, patch: { validTo: $at }) { id }
}`;
const FORGET = "mutation Forget($ids: [ID!]!) { forget(ids: $ids) { count } }";

/**
 * @param {Statement} statement
 * @param {string} key the same on each try
 */
export async function add(statement, key) {
  const note = noteOf(sentence(statement), key, statement);
  const { remember } = await write(NOTE, { scope: statement.scope, note });
  const [stored] = remember.memories;
  await dropMisreadings(stored, await relate(statement, stored.id));
}

/**
 * Ends a relation, and puts `next` in its place if there is one.
 * @param {Relation} old
 * @param {string | null} until null if it was never true
 * @param {string} key the same on each try
 * @param {Statement} [next]
 */
export async function end(old, until, key, next) {
  const { id, scope } = old;
  const at = until ?? old.validFrom;
  const note = next
    ? noteOf(sentence(next), key, next)
    : noteOf(until ? noLonger(old) : never(old), key, { validFrom: at, validTo: null });
  const { remember } = await (at
    ? write(END_AND_NOTE, { id, at, scope, note })
    : write(NOTE, { scope, note }));
  const [stored] = remember.memories;
  const sourceId = stored.id;
  await dropMisreadings(stored, next && (await relate(next, sourceId)));
  // With no start, it cannot end as it begins.
  if (!at) return forget(old, false);
  await write(END, { id, at, sourceId });
  for (const each of (await sourcesOf(id)).filter(isNote)) {
    if (each.id !== sourceId) await write(OUTDATE, { id: each.id, at });
  }
}

/**
 * @param {Relation} relation
 * @param {boolean} withSources otherwise only the facts that these dialogs stored go with it
 */
export async function forget({ id }, withSources) {
  const ids = (await sourcesOf(id)).filter((each) => withSources || isNote(each)).map((s) => s.id);
  // The relation goes last, since a retry finds the sources through it.
  ids.push(id);
  while (ids.length) await write(FORGET, { ids: ids.splice(0, 100) });
}

/** @param {{ tags: string[] }} memory */
export const isNote = ({ tags }) => tags.includes(NOTE_TAG);

/**
 * @param {string} text
 * @param {string} key
 * @param {Pick<Statement, "validFrom" | "validTo">} span
 */
const noteOf = (text, key, { validFrom, validTo }) => ({
  text: `${text}.`,
  kind: "FACT",
  key: `${NOTE_TAG}:${key}`,
  tags: [NOTE_TAG],
  validFrom,
  validTo,
});

/**
 * @param {Statement} statement
 * @param {string} sourceId
 */
async function relate({ scope, subject, object, ...rest }, sourceId) {
  const relation = { subjectId: subject.id, objectId: object.id, sourceIds: [sourceId], ...rest };
  return /** @type {string} */ ((await write(RELATE, { scope, relation })).relate.id);
}

/**
 * Erases what extraction alone made of a fact, such as a dislike of "no longer likes".
 * @param {{ createdAt: string, relations: (Relation & { createdAt: string })[] }} note
 * @param {string} [meantId] the relation that it was meant to state
 */
async function dropMisreadings({ createdAt, relations }, meantId) {
  const ids = relations
    .filter((each) => isStated(each) && each.weight === 1 && each.createdAt >= createdAt)
    .flatMap(({ id }) => (id === meantId ? [] : id));
  if (ids.length) await write(FORGET, { ids });
}

/** @param {string} id */
async function sourcesOf(id) {
  /** @type {{ id: string, tags: string[] }[]} */
  const sources = [];
  for (let after = null; ; ) {
    /** @type {{ node?: { sourcesConnection: { nodes: Source[], pageInfo: { hasNextPage: boolean, endCursor: string } } } }} */
    const { node } = await request(SOURCES, { id, after });
    sources.push(...(node?.sourcesConnection.nodes ?? []));
    if (!node?.sourcesConnection.pageInfo.hasNextPage) return sources;
    after = node.sourcesConnection.pageInfo.endCursor;
  }
}
