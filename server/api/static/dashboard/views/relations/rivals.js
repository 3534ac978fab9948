// What already holds where most people have one at a time, such as a home or an employer.
import { request } from "../../api/client.js";
import { hasEnded } from "../../format.js";
import { html } from "../../vendor/preact.js";
import { isSameEnd, noteKey } from "./facts.js";
import { sentence } from "./wording.js";

/**
 * @typedef {import("./facts.js").Statement} Statement
 * @typedef {import("./writes.js").Relation} Relation
 */

const HOLDING = `query Holding($scope: [String!]!, $subjectId: ID!, $predicate: String!, $at: DateTime) {
  relations(scope: $scope, subjectId: $subjectId, predicate: $predicate, validAt: $at) {
    nodes {
      id predicate exclusive validFrom subject { name } object { id name }
      latest: sourcesConnection(last: 1) { nodes { key } }
    }
  }
}`;
const ONE_AT_A_TIME = new Set(
  `lives_in has_home works_at works_as reports_to married_to has_partner studies_at studies
  follows_diet`.split(/\s+/),
);

/**
 * The relations that a statement could end: those of its start, and those of today if it holds then.
 * @param {Statement} statement
 * @param {string} key that of its tries, since an earlier try is no rival
 * @returns {Promise<Relation[]>}
 */
export async function rivalsOf(statement, key) {
  const { scope, subject, predicate, object, exclusive, validFrom } = statement;
  if (!subject.id) return [];
  const isCurrent = !hasEnded(statement) && new Date(validFrom ?? 0) <= new Date();
  /** @type {Map<string, Relation & { latest: { nodes: { key: string | null }[] } }>} */
  const found = new Map();
  // An exclusive relation ends by itself when the next begins.
  for (const at of isCurrent && !exclusive ? [validFrom, null] : [validFrom]) {
    const { relations } = await request(HOLDING, { scope, subjectId: subject.id, predicate, at });
    for (const each of relations.nodes) found.set(each.id, each);
  }
  return [...found.values()].filter(
    (each) =>
      (each.exclusive || ONE_AT_A_TIME.has(predicate)) &&
      !isSameEnd(object, each.object) &&
      each.latest.nodes[0]?.key !== noteKey(key),
  );
}

/** @param {{ rivals: Relation[] }} props */
export function RivalChoice({ rivals }) {
  /** @param {string} value @param {string} label */
  const option = (value, label) =>
    html`<label class="option"><input type="radio" name="rivals" value=${value} required /> ${label}</label>`;
  return html`
    <fieldset class="options">
      <legend>Already known: <bdi>${rivals.map(sentence).join("; ")}</bdi></legend>
      ${option("end", "The new one replaces that")} ${option("keep", "Both are true")}
    </fieldset>
  `;
}
