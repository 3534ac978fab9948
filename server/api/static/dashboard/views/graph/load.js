// What the map and its list are made from.
import { STATEMENT_FIELDS } from "../../details/sections.js";
import { NotFound } from "../../vendor/client.js";

/**
 * @typedef {{ id: string, name: string, type?: string | null }} Entity
 *
 * @typedef {object} Relation
 * @property {string} id
 * @property {string} predicate
 * @property {boolean} exclusive
 * @property {number} weight
 * @property {Entity | null} subject
 * @property {Entity | null} object
 *
 * @typedef {object} Graph
 * @property {Entity[]} entities
 * @property {Relation[]} relations the most telling first
 * @property {string} main the entity that most is stated about, which in a chat is the user
 * @property {string} [focus] the entity last expanded
 * @property {number} total how many entities the scope has
 * @property {boolean} isPast
 *
 * @typedef {{ entities: Entity[], relations: Relation[] }} Subgraph
 */

const RELATION = `${STATEMENT_FIELDS} exclusive weight subject { type } object { type }`;
const SUBGRAPH = `entities { id name type } relations { ${RELATION} }`;
const WHOLE = `query Graph($scope: [String!]!, $validAt: DateTime) {
  graph(scope: $scope, validAt: $validAt, first: 40) { ${SUBGRAPH} }
  relations(scope: $scope, validAt: $validAt, excludePredicates: ["mentioned_with"], first: 60) { nodes { ${RELATION} } }
  entities(scope: $scope, first: 1) { totalCount }
}`;
const AROUND = `query Around($scope: [String!]!, $around: ID!, $validAt: DateTime) {
  graph(scope: $scope, around: $around, depth: 1, validAt: $validAt, first: 40) { ${SUBGRAPH} }
}`;

/**
 * The latest statements, the best-connected entities, and the neighbours of the main entity and of
 * those that were expanded.
 * @param {(document: string, variables: object) => Promise<any>} ask
 * @param {{ scope: string[], validAt?: string }} variables
 * @param {string[]} expanded
 * @returns {Promise<Graph>}
 */
export async function loadGraph(ask, variables, expanded) {
  /** @type {(around: string) => Promise<Subgraph>} */
  const neighbours = (around) =>
    ask(AROUND, { ...variables, around }).then(
      ({ graph }) => graph,
      (error) =>
        error instanceof NotFound ? { entities: [], relations: [] } : Promise.reject(error),
    );
  const [whole, expansions] = await Promise.all([
    ask(WHOLE, variables),
    Promise.all(expanded.map(neighbours)),
  ]);
  /** @type {Relation[]} */
  const stated = whole.relations.nodes;
  const main = commonestSubject(stated) ?? whole.graph.entities[0]?.id;
  /** @type {Subgraph[]} */
  const graphs = [...(main ? [await neighbours(main)] : []), ...expansions, whole.graph];

  const relations = distinct([...graphs.flatMap((graph) => graph.relations), ...stated]);
  const ends = relations.flatMap(({ subject, object }) => [subject ?? [], object ?? []].flat());
  return {
    entities: distinct([...graphs.flatMap((graph) => graph.entities), ...ends]),
    relations: relations.sort(
      (a, b) =>
        Number(b.subject?.id === main) - Number(a.subject?.id === main) ||
        Number(b.exclusive) - Number(a.exclusive) ||
        b.weight - a.weight,
    ),
    main,
    // After a merge, its id is that of the entity kept.
    focus: expansions.at(-1)?.entities[0]?.id,
    total: whole.entities.totalCount,
    isPast: Boolean(variables.validAt),
  };
}

/** @param {Relation[]} relations */
function commonestSubject(relations) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { subject } of relations) {
    if (subject) counts.set(subject.id, (counts.get(subject.id) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** @type {<Item extends { id: string }>(items: Item[]) => Item[]} */
const distinct = (items) => [...new Map(items.map((item) => [item.id, item])).values()];
