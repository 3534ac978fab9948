// The mutations behind the dialogs. Recall finds memories, not relations, so each change is also
// stored as a fact. Every step can be repeated, and only `forget` erases what was said.
import { request } from "../../api/client.js";
import { write } from "../../api/write.js";
import { addFact, isNote, NOTE_TAG, noteKey, storeNote } from "./facts.js";
import { rivalsOf } from "./rivals.js";
import { quoted } from "./wording.js";

/**
 * @typedef {import("./facts.js").Statement} Statement
 * @typedef {{ id: string, name: string }} Entity
 * @typedef {{ id: string, text: string, tags: string[], occurredAt: string, relations: Relation[] }} Source
 * @typedef {Statement & { id: string, subject: Entity, object: Entity, weight: number, sources: Source[] }} Relation
 */

const IDS_PER_CALL = 100;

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
const DENIAL = `query Denial($scope: [String!]!, $key: String!) {
  memories(scope: $scope, filter: { keys: [$key], anyValidity: true }) { nodes { id } }
}`;
const NOTES = `query Notes($scope: [String!]!, $tag: String!, $after: String) {
  memories(scope: $scope, filter: { tags: [$tag], anyValidity: true }, first: 50, after: $after) {
    nodes { id key entities(first: 5) { id } relations(first: 5) { subjectId objectId } }
    pageInfo { hasNextPage endCursor }
  }
}`;
const DENIED = `query Denied($ids: [ID!]!) {
  nodes(ids: $ids) { ... on Relation { subjectId objectId } }
}`;
const USES = `query EntityUses($scope: [String!]!, $id: ID!) {
  node(id: $id) { ... on Entity { mentionCount aliases metadata } }
  from: relations(scope: $scope, subjectId: $id, anyValidity: true, first: 1) { nodes { id } }
  to: relations(scope: $scope, objectId: $id, anyValidity: true, first: 1) { nodes { id } }
}`;
const END = `mutation End($id: ID!, $at: DateTime!, $sourceId: ID) {
  endRelation(id: $id, at: $at, sourceId: $sourceId) { id }
}`;
const OUTDATE = `mutation Outdate($id: ID!, $at: DateTime!) {
  revise(id: $id, patch: { validTo: $at }) { id }
}`;
const FORGET = "mutation Forget($ids: [ID!]!) { forget(ids: $ids) { count } }";

/**
 * Adds a statement, and ends what it replaces where its words have not.
 * @param {Statement} statement
 * @param {string} key the same on each try
 */
export async function add(statement, key) {
  const sourceId = await addFact(statement, key);
  for (const { id, validFrom } of statement.isAddition ? [] : await rivalsOf(statement, key)) {
    const isLater = validFrom && new Date(validFrom) > new Date(statement.validFrom ?? 0);
    await write(END, { id, at: isLater ? validFrom : statement.validFrom, sourceId });
  }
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
  // Ended first, or a later repeat of the old words would end the new relation.
  if (at) await write(END, { id, at });
  const sources = await sourcesOf(id);
  // A denial repeats the words that it denies, so it must be erased with them.
  const sourceIds = sources.slice(-IDS_PER_CALL).map((each) => each.id);
  const text = quoted(until ? "No longer true" : "Never true", old);
  const sourceId = next
    ? await addFact(next, key)
    : (await storeNote(scope, at ? id : key, { text, validFrom: at, sourceIds })).id;
  // With no start, it cannot end as it begins.
  if (!at) return forget(old, false);
  await write(END, { id, at, sourceId });
  if (next) await forgetAll(await denialsOf(scope, id));
  for (const each of sources.filter(isNote)) {
    if (each.id !== sourceId) await write(OUTDATE, { id: each.id, at });
  }
}

/**
 * @param {Relation} relation
 * @param {boolean} withSources otherwise only the facts that these dialogs stored go with it
 */
export async function forget({ id, scope, object, sources }, withSources) {
  const ids = (await sourcesOf(id)).filter((each) => withSources || isNote(each)).map((s) => s.id);
  // The relation goes last, since a retry finds the sources through it.
  ids.push(...(await denialsOf(scope, id)), id);
  await forgetAll(ids);
  if (sources.some(isNote)) await forgetIfUnused(scope, object.id);
}

/**
 * Erases an entity, with the facts that these dialogs stored about it.
 * @param {{ id: string, scope: string[] }} entity
 */
export async function forgetWithNotes({ id, scope }) {
  /** @type {string[]} */
  const ids = [];
  for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage; ) {
    const { memories } = await request(NOTES, { scope, tag: NOTE_TAG, after: pageInfo.endCursor });
    /** @type {{ id: string, key: string | null, entities: object[], relations: object[] }[]} */
    const notes = memories.nodes;
    const names = notes.map(({ key }) => key?.slice(noteKey("").length) || "none");
    const denied = names.length ? (await request(DENIED, { ids: names })).nodes : [];
    notes.forEach(({ id: noteId, entities, relations }, index) => {
      const links = [...entities, ...relations, denied[index] ?? {}];
      if (links.some((each) => Object.values(each).includes(id))) ids.push(noteId);
    });
    pageInfo = memories.pageInfo;
  }
  await forgetAll([...ids, id]);
}

/**
 * @param {string[]} scope
 * @param {string} id a relation's
 * @returns {Promise<string[]>}
 */
async function denialsOf(scope, id) {
  const { memories } = await request(DENIAL, { scope, key: noteKey(id) });
  return memories.nodes.map((/** @type {Source} */ each) => each.id);
}

/** @param {string[]} ids */
async function forgetAll(ids) {
  while (ids.length) await write(FORGET, { ids: ids.splice(0, IDS_PER_CALL) });
}

/**
 * An entity that a dialog had to make would otherwise outlive its only line.
 * @param {string[]} scope
 * @param {string} id
 */
async function forgetIfUnused(scope, id) {
  const { node, from, to } = await request(USES, { scope, id });
  if (!node || node.mentionCount || from.nodes.length || to.nodes.length) return;
  if (node.aliases.length || Object.keys(node.metadata).length) return;
  await write(FORGET, { ids: [id] });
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
