import { useQuery } from "../api/live.js";
import { MemoryList, ROW_FIELDS } from "../parts/memory.js";
import { Pending } from "../parts/notices.js";
import { html } from "../vendor/preact.js";
import { GraphCard } from "./graph/view.js";
import { Answers, Question } from "./recall/view.js";

const LATEST = `query Latest($scope: [String!]!, $reach: Reach!) {
  memories(scope: $scope, reach: $reach, filter: { anyValidity: true }, first: 20) { nodes { ${ROW_FIELDS} } }
}`;

export function Overview({ span }) {
  const { data, error } = useQuery(LATEST, span, { types: ["MEMORY"] });
  return html`
    <${GraphCard} scope=${span.scope} />
    <section class="card latest">
      <header><h2>Latest memories</h2></header>
      <div class="scroll">
        ${
          data
            ? html`<${MemoryList}
                label="Memories"
                memories=${data.memories.nodes}
                scope=${span.scope}
              />`
            : html`<${Pending} error=${error} />`
        }
      </div>
    </section>
    <section class="card">
      <header>
        <h2>Live recall</h2>
        <${Question} />
      </header>
      <${Answers} span=${span} mode="BALANCED" first=${3} />
    </section>
  `;
}
