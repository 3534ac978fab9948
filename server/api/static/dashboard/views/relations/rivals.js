// What already holds where most people have one at a time, such as a home or an employer.
import { request } from "../../api/client.js";
import { html } from "../../vendor/preact.js";
import { isSameEnd } from "./facts.js";
import { sentence } from "./wording.js";

/**
 * @typedef {import("./facts.js").Statement} Statement
 * @typedef {import("./writes.js").Relation} Relation
 */

const HOLDING = `query Holding($scope: [String!]!, $subjectId: ID!, $predicate: String!, $at: DateTime) {
  relations(scope: $scope, subjectId: $subjectId, predicate: $predicate, validAt: $at) {
    nodes { id predicate exclusive subject { name } object { id name } }
  }
}`;
const ONE_AT_A_TIME = new Set(
  `lives_in has_home works_at works_as reports_to married_to has_partner studies_at studies
  follows_diet`.split(/\s+/),
);

/**
 * The relations that a statement could end when it begins.
 * @param {Statement} statement
 * @returns {Promise<Relation[]>}
 */
export async function rivalsOf({ scope, subject, predicate, object, validFrom: at }) {
  if (!subject.id) return [];
  /** @type {{ relations: { nodes: Relation[] } }} */
  const { relations } = await request(HOLDING, { scope, subjectId: subject.id, predicate, at });
  return relations.nodes.filter(
    (each) => !isSameEnd(object, each.object) && (each.exclusive || ONE_AT_A_TIME.has(predicate)),
  );
}

/** @param {{ rivals: Relation[] }} props */
export function RivalChoice({ rivals }) {
  /** @param {string} value @param {string} label */
  const option = (value, label) =>
    html`<label class="option"><input type="radio" name="rivals" value=${value} required /> ${label}</label>`;
  return html`
    <fieldset class="options">
      <legend>Also true then: <bdi>${rivals.map(sentence).join("; ")}</bdi></legend>
      ${option("end", "The new one replaces that")} ${option("keep", "Both are true")}
    </fieldset>
  `;
}
