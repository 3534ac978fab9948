// Which scopes a recall reads, and how to read others.
import { useQuery } from "../../api/live.js";
import { viewer } from "../../api/state.js";
import { path } from "../../format.js";
import { Link, param } from "../../route.js";
import { html } from "../../vendor/preact.js";

/** @typedef {import("../../api/span.js").Span} Span */

const HOLDINGS = `query Holdings($scope: [String!]!) {
  own: memories(scope: $scope, filter: { anyValidity: true }, first: 1) { nodes { id } }
  below: scopes(scope: $scope, first: 1) { nodes { name } }
}`;
const AN_AGENTS = "WITH_ANCESTORS";

/**
 * What an agent would read, unless the user chose a reach.
 * @param {Span} span
 * @returns {Span}
 */
export const recallSpan = (span) =>
  param("reach") === span.reach ? span : { ...span, reach: AN_AGENTS };

/** @param {{ span: Span, effort?: string }} props */
export function Reading({ span: { scope, reach }, effort }) {
  const { data } = useQuery(HOLDINGS, { scope }, { types: ["MEMORY"], holdsText: false });
  const hasMoreBelow = reach !== "WITH_DESCENDANTS" && data?.below.nodes.length > 0;
  const isOnlyParent = hasMoreBelow && !data.own.nodes.length;
  const [to, offer] =
    reach === AN_AGENTS || isOnlyParent
      ? ["WITH_DESCENDANTS", hasMoreBelow && "Search the scopes below"]
      : [null, "Read as an agent would"];
  return html`
    <div class="reading">
      <p>
        Reads <bdi>${path(scope)}</bdi>${others(scope, reach)}.${" "}
        ${isOnlyParent && html`<strong>This scope has no memories of its own. </strong>`}
        ${offer && html`<${Link} to=${{ reach: to }}>${offer}<//>`}
      </p>
      <span>${effort}</span>
    </div>
  `;
}

/**
 * @param {string[]} scope
 * @param {string} reach
 */
function others(scope, reach) {
  if (reach === "EXACT") return " only";
  if (reach === "WITH_DESCENDANTS") return " and the scopes below it";
  const top = viewer.value.readsAncestors ? [] : viewer.value.scope;
  if (scope.length <= top.length) {
    return top.length ? " only, as an agent with this key would" : " only, as an agent would";
  }
  if (!top.length) return " and the scopes above it, as an agent would";
  return html` and the scopes above it up to <bdi>${path(top)}</bdi>, as an agent with this key would`;
}
