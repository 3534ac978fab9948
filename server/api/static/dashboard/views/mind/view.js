// What an agent keeps in mind besides its memories.
import { useQuery } from "../../api/live.js";
import { MemoryList, ROW_FIELDS } from "../../parts/memory.js";
import { html } from "../../vendor/preact.js";
import { ListCard } from "./card.js";
import { Conflicts } from "./conflicts.js";
import { Reminders } from "./reminders.js";

const BLOCKS = `query Blocks($scope: [String!]!, $reach: Reach!) {
  memories(scope: $scope, reach: $reach, filter: { kinds: [BLOCK] }, first: 50) {
    totalCount nodes { ${ROW_FIELDS} key }
  }
}`;

export function Mind({ span }) {
  return html`<${Blocks} span=${span} /><${Reminders} span=${span} /><${Conflicts} span=${span} />`;
}

function Blocks({ span }) {
  const { data, error } = useQuery(BLOCKS, span, { types: ["MEMORY"] });
  const named = data?.memories.nodes.map((block) => ({ ...block, speaker: block.key }));
  return html`
    <${ListCard}
      title="Blocks"
      page=${data?.memories}
      error=${error}
      empty="No text is pinned. An agent pins some with editBlock."
    >
      ${named && html`<${MemoryList} label="Blocks" memories=${named} scope=${span.scope} />`}
    <//>
  `;
}
