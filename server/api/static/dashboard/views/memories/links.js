// What a memory's detail pane links to: lists that can be paged, and the memory that replaced it.
import { useQuery } from "../../api/live.js";
import {
  EntityChips,
  MemorySection,
  RelationList,
  STATEMENT_FIELDS,
} from "../../details/sections.js";
import { hasEnded, number } from "../../format.js";
import { MemoryList, ROW_FIELDS } from "../../parts/memory.js";
import { Pending, Problem } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { html, useRef } from "../../vendor/preact.js";

const ENTITIES = `query MemoryEntities($id: ID!, ${PAGE_VARIABLES}) { node(id: $id) { ... on Memory {
  list: entitiesConnection(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { id name } }
} } }`;
const RELATIONS = `query MemoryRelations($id: ID!, ${PAGE_VARIABLES}) { node(id: $id) { ... on Memory {
  list: relationsConnection(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { ${STATEMENT_FIELDS} } }
} } }`;
const SOURCES = `query MemorySources($id: ID!, ${PAGE_VARIABLES}) { node(id: $id) { ... on Memory {
  list: sourcesConnection(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { ${ROW_FIELDS} } }
} } }`;
const DERIVED = `query MemoryDerived($id: ID!, ${PAGE_VARIABLES}) { node(id: $id) { ... on Memory {
  list: derivedConnection(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { ${ROW_FIELDS} } }
} } }`;
const HISTORY = `query MemoryHistory($id: ID!, ${PAGE_VARIABLES}) { node(id: $id) { ... on Memory {
  list: historyConnection(${PAGE_ARGUMENTS}) {
    totalCount ${PAGE_INFO} nodes { revision updatedAt text tags validFrom validTo }
  }
} } }`;
const NEXT_IN_SLOT = `query NextInSlot($scope: [String!]!, $slot: String!, $at: DateTime!) {
  memories(scope: $scope, filter: {slot: $slot, validAt: $at}, first: 1) { nodes { ${ROW_FIELDS} } }
}`;

/** @typedef {import("../../vendor/preact.js").ComponentChildren} Content */

/** @param {{ id: string, showRevisions: (revisions: never[]) => Content }} props */
export function MemoryLinks({ id, showRevisions }) {
  /** @type {(title: string, query: string, size: number, show: (nodes: never[], title: string) => Content) => Content} */
  const list = (title, query, size, show) =>
    html`<${PagedList} ...${{ id, title, query, size, show }} />`;
  return [
    list("Entities", ENTITIES, 30, showEntities),
    list("Relations", RELATIONS, 20, (nodes) => html`<${RelationList} relations=${nodes} />`),
    list("Sources", SOURCES, 10, showMemories),
    list("Derived from it", DERIVED, 10, showMemories),
    list("Earlier revisions", HISTORY, 10, showRevisions),
  ];
}

/** @param {{ id: string, name: string }[]} entities */
const showEntities = (entities) => html`<${EntityChips} entities=${entities} />`;

/** @type {(memories: unknown[], title: string) => Content} */
const showMemories = (memories, title) =>
  html`<${MemoryList} label=${title} memories=${memories} />`;

/**
 * @param {object} props
 * @param {string} props.id
 * @param {string} props.title
 * @param {string} props.query
 * @param {number} props.size
 * @param {(nodes: never[], title: string) => Content} props.show
 */
function PagedList({ id, title, query, size, show }) {
  const pages = usePages(id, { size });
  const { data, error } = useQuery(query, { id, ...pages.variables });
  const list = data?.node?.list;
  // The section stays while another page loads, since its pager has the focus.
  const total = useRef(0);
  if (data) total.current = list?.totalCount ?? 0;
  if (!total.current && !error) return null;
  return html`
    <section class="memory-links" aria-label=${title}>
      <h3>${title}${total.current > size && ` (${number(total.current)})`}</h3>
      ${list ? show(list.nodes, title) : html`<${Pending} error=${error} />`}
      <${Pager} pages=${pages} pageInfo=${list?.pageInfo} />
    </section>
  `;
}

/** @param {{ memory: { scope: string[], slot: string, validTo: string } }} props */
export function NextInSlot({ memory }) {
  const { scope, slot, validTo: at } = memory;
  const { data, error } = useQuery(NEXT_IN_SLOT, { scope, slot, at }, { types: ["MEMORY"] });
  const next = data?.memories.nodes[0];
  if (!next) return html`<${Problem} error=${error} />`;
  const title = hasEnded(memory) ? "Replaced by" : "Will be replaced by";
  return html`<${MemorySection} title=${title} memories=${[next]} />`;
}
