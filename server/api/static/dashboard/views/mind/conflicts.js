import { useQuery } from "../../api/live.js";
import { clip } from "../../format.js";
import { Byline, ROW_FIELDS } from "../../parts/memory.js";
import { html } from "../../vendor/preact.js";
import { Action, ListCard } from "./card.js";

const CONFLICTS = `query Conflicts($scope: [String!]!, $reach: Reach!) {
  memories(scope: $scope, reach: $reach, filter: { inConflict: true }, first: 50) {
    totalCount nodes { ${ROW_FIELDS} conflicts(first: 10) { id text } }
  }
}`;
const RESOLVE = `mutation Resolve($id: ID!, $keepOthers: Boolean!) {
  resolveConflict(id: $id, keepOthers: $keepOthers) { id }
}`;

export function Conflicts({ span }) {
  const { data, error } = useQuery(CONFLICTS, span, { types: ["MEMORY"] });
  return html`
    <${ListCard}
      title="Facts in conflict"
      page=${data?.memories}
      error=${error}
      empty="Consolidation has flagged no facts that contradict each other."
    >
      <ul class="rows" aria-label="Conflicts">
        ${data?.memories.nodes.map(
          (memory) => html`<${Conflict} key=${memory.id} memory=${memory} scope=${span.scope} />`,
        )}
      </ul>
    <//>
  `;
}

function Conflict({ memory, scope }) {
  const settle = (keepOthers) => ({ mutation: RESOLVE, scope: memory.scope, variables: { id: memory.id, keepOthers } });
  return html`
    <li class="row">
      <${Byline} memory=${memory} scope=${scope} />
      <p class="text" dir="auto">${clip(memory.text, 500)}</p>
      ${memory.conflicts.map(
        (other) => html`<p class="text muted">Against: <bdi>${clip(other.text, 200)}</bdi></p>`,
      )}
      <div class="actions">
        <${Action} ...${settle(false)}>This one holds<//>
        <${Action} ...${settle(true)}>All are true<//>
      </div>
    </li>
  `;
}
