import { useQuery } from "../api/live.js";
import { Empty, Pending } from "../parts/notices.js";
import { go } from "../route.js";
import { html, useEffect, useRef } from "../vendor/preact.js";
import { ENTITY_FIELDS, EntityDetail } from "./entity.js";
import { MEMORY_FIELDS, MemoryDetail } from "./memory.js";
import { RELATION_FIELDS, RelationDetail } from "./relation.js";

const RECORD = `query Record($id: ID!) {
  node(id: $id) {
    __typename
    ... on Memory { ${MEMORY_FIELDS} }
    ... on Entity { ${ENTITY_FIELDS} }
    ... on Relation { ${RELATION_FIELDS} }
  }
}`;
const DETAILS = { Memory: MemoryDetail, Entity: EntityDetail, Relation: RelationDetail };

export function DetailPane({ id }) {
  const pane = useRef();
  const opener = useRef();
  useEffect(() => {
    const { activeElement } = document;
    if (activeElement !== document.body && !pane.current.contains(activeElement)) {
      opener.current = activeElement;
    }
    pane.current.focus({ preventScroll: true });
  }, [id]);

  function close() {
    go({ open: null });
    opener.current?.focus({ preventScroll: true });
  }

  return html`
    <aside
      ref=${pane}
      class="detail"
      aria-label="Details"
      tabindex="-1"
      onKeyDown=${({ key }) => key === "Escape" && close()}
    >
      <${Record} key=${id} id=${id} onClose=${close} />
    </aside>
  `;
}

function Record({ id, onClose }) {
  const { data, error } = useQuery(RECORD, { id });
  const Detail = DETAILS[data?.node?.__typename];

  function body() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!Detail) return html`<${Empty}>Nothing is here. It may have been forgotten.<//>`;
    return html`<${Detail} record=${data.node} />`;
  }

  return html`
    <header>
      <h2>${data?.node?.__typename ?? "Details"}</h2>
      <button onClick=${onClose}>Close</button>
    </header>
    <div class="scroll">${body()}</div>
  `;
}
