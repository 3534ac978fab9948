// Suggestions of entities, by any word of a name or an alias.
import { request } from "../../api/client.js";
import { counted } from "../../format.js";
import { matching } from "../../matching.js";

const SEARCH = `query Search($scope: [String!]!, $reach: Reach!, $search: String) {
  entities(scope: $scope, reach: $reach, search: $search, first: 100) {
    nodes { id scope name type aliases mentionCount }
  }
}`;

/**
 * @typedef {object} Found
 * @property {string} id
 * @property {string[]} scope
 * @property {string} name
 * @property {string | null} type
 * @property {string[]} aliases
 * @property {number} mentionCount
 *
 * @typedef {Found & { value: string, note: string }} Suggestion
 */

/** What tells an entity from another of its name. @param {Found} entity */
export const summary = ({ type, mentionCount }) =>
  [type, counted(mentionCount, "mention")].filter(Boolean).join(", ");

/**
 * The closest names first, and of those the most mentioned.
 * @param {{ scope: string[], reach: string }} span
 * @param {string} search
 * @param {AbortSignal} [signal]
 * @returns {Promise<Suggestion[]>}
 */
export async function searchEntities({ scope, reach }, search, signal) {
  /** @type {Found[]} */
  const found = (await request(SEARCH, { scope, reach, search }, signal)).entities.nodes;
  found.sort((a, b) => b.mentionCount - a.mentionCount);
  const byName = matching(found, search, ({ name }) => name);
  return [...new Set([...byName, ...found])].map((entity) => {
    const [alias] = byName.includes(entity) ? [] : matching(entity.aliases, search);
    const where = entity.scope.length !== scope.length && (entity.scope.join(" / ") || "root");
    const note = [alias && `also ${alias}`, where || summary(entity)].filter(Boolean).join(" · ");
    return { ...entity, value: entity.name, note };
  });
}
