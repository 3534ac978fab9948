// Storing a relation as a fact.
import { write } from "../../api/write.js";
import { hasEnded, isStated } from "../../format.js";
import { dayOf } from "./days.js";
import { quoted, sentence } from "./wording.js";

/**
 * @typedef {{ id?: string, name: string }} End an entity, or the name of a new one
 *
 * @typedef {object} Statement
 * @property {string[]} scope
 * @property {End} subject
 * @property {string} predicate
 * @property {End} object
 * @property {boolean} exclusive
 * @property {boolean} [isAddition] it must not end what else holds under its predicate
 * @property {string | null} validFrom
 * @property {string | null} validTo
 *
 * @typedef {Statement & { id: string, weight: number, createdAt: string }} Linked
 * @typedef {{ id: string, createdAt: string, relations: Linked[] }} Note
 */

export const NOTE_TAG = "correction";

const NOTE = `mutation Note($scope: [String!]!, $note: MemoryInput!) {
  remember(scope: $scope, memories: [$note]) {
    memories {
      id createdAt
      relations {
        id predicate exclusive validTo weight createdAt subject { id name } object { id name }
      }
    }
  }
}`;
const UPSERT = `mutation Upsert($scope: [String!]!, $name: String!) {
  upsertEntity(scope: $scope, entity: { name: $name }) { id }
}`;
const RELATE = `mutation Relate($scope: [String!]!, $relation: RelationInput!) {
  relate(scope: $scope, relation: $relation) { id }
}`;
const FORGET = "mutation ForgetMisread($ids: [ID!]!) { forget(ids: $ids) { count } }";

/** @param {string} name that of a try, or the id of the relation that the fact denies */
export const noteKey = (name) => `${NOTE_TAG}:${name}`;

/** @param {{ tags: string[] }} memory */
export const isNote = ({ tags }) => tags.includes(NOTE_TAG);

/**
 * @param {string[]} scope
 * @param {string} key the same on each try
 * @param {object} fields
 * @returns {Promise<Note>}
 */
export async function storeNote(scope, key, fields) {
  const note = { kind: "FACT", key: noteKey(key), tags: [NOTE_TAG], ...fields };
  return (await write(NOTE, { scope, note })).remember.memories[0];
}

/**
 * The relation that extraction reads is kept if it is the one meant, since later words can end that
 * one, and not one from `relate`.
 * @param {Statement} statement
 * @param {string} key the same on each try
 * @returns {Promise<string>} the fact's id
 */
export async function addFact(statement, key) {
  const note = await storeNote(statement.scope, key, factOf(statement));
  const read = note.relations.find((each) => isSame(statement, each));
  const meantId = read?.id ?? (await relate(statement, note.id));
  const ids = note.relations
    .filter((each) => isStated(each) && each.weight === 1 && each.createdAt >= note.createdAt)
    .flatMap(({ id }) => (id === meantId ? [] : id));
  if (ids.length) await write(FORGET, { ids });
  return note.id;
}

/** @param {Statement} statement */
function factOf(statement) {
  const { validFrom, validTo, isAddition } = statement;
  // Recall leaves out a memory that has ended, so what is past goes into one that says when.
  if (validTo && hasEnded(statement)) {
    const verdict = `True ${validFrom ? `from ${dayOf(validFrom)} ` : ""}until ${dayOf(validTo)}`;
    return { text: quoted(verdict, statement), validFrom };
  }
  const text = isAddition ? quoted("Also true", statement) : `${sentence(statement)}.`;
  return { text, validFrom, validTo };
}

/** @param {Statement} statement */
const isExclusive = ({ exclusive, isAddition }) => exclusive && !isAddition;

/** @param {Statement} meant @param {Linked} read */
const isSame = (meant, read) =>
  meant.predicate === read.predicate &&
  isExclusive(meant) === read.exclusive &&
  new Date(meant.validTo ?? 0).getTime() === new Date(read.validTo ?? 0).getTime() &&
  isSameEnd(meant.subject, read.subject) &&
  isSameEnd(meant.object, read.object);

/** @param {End} meant @param {End} read */
export const isSameEnd = ({ id, name }, read) =>
  id ? id === read.id : name.toLowerCase() === read.name.toLowerCase();

/**
 * @param {Statement} statement
 * @param {string} sourceId
 * @returns {Promise<string>}
 */
async function relate(statement, sourceId) {
  const { scope, subject, predicate, object, validFrom, validTo } = statement;
  /** @param {End} end */
  const idOf = async ({ id, name }) => id ?? (await write(UPSERT, { scope, name })).upsertEntity.id;
  const ends = { subjectId: await idOf(subject), objectId: await idOf(object) };
  const exclusive = isExclusive(statement);
  const relation = { ...ends, predicate, exclusive, validFrom, validTo, sourceIds: [sourceId] };
  return (await write(RELATE, { scope, relation })).relate.id;
}
