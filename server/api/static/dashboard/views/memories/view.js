import { COUNTING, useQuery } from "../../api/live.js";
import { canWrite } from "../../api/viewer.js";
import { counted } from "../../format.js";
import { MemoryList, ROW_FIELDS } from "../../parts/memory.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { Filters, filterInUrl, isFiltered, isReadable } from "./filters.js";
import { EraseButtons, SelectionBar, useSelection } from "./selection.js";

const PAGE = `query Memories($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter, $order: Order!, ${PAGE_VARIABLES}) {
  memories(scope: $scope, reach: $reach, filter: $filter, order: $order, ${PAGE_ARGUMENTS}) {
    nodes { ${ROW_FIELDS} }
    ${PAGE_INFO}
  }
}`;
// Apart from the page, which is quick to read however many there are to count.
const TOTAL = `query Matching($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter) {
  memories(scope: $scope, reach: $reach, filter: $filter, first: 0) { totalCount }
}`;

export function Memories({ span }) {
  const filter = filterInUrl();
  const order = param("order") === "OLDEST_FIRST" ? "OLDEST_FIRST" : "NEWEST_FIRST";
  const refresh = { types: filter.entityId ? ["MEMORY", "ENTITY"] : ["MEMORY"] };
  const pages = usePages([filter, order], { size: 50, inUrl: true });
  const { data, error } = useQuery(PAGE, { ...span, filter, order, ...pages.variables }, refresh);
  const total = useQuery(TOTAL, { ...span, filter }, { ...COUNTING, ...refresh }).data?.memories
    .totalCount;
  const selection = useSelection(filter);
  const erasing = { span, filter, total, selection, isFiltered: isFiltered(), isReadable: isReadable() };

  function list() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!data.memories.nodes.length) return html`<${Empty}>${pages.page > 1 ? "Nothing is left on this page." : "No memory matches."}<//>`;
    return html`<${MemoryList}
      label="Memories"
      memories=${data.memories.nodes}
      scope=${span.scope}
      before=${selection.tickFor}
    />`;
  }

  return html`
    <${Filters} span=${span} />
    <section class="card fill">
      <header>
        <h2>${total === undefined ? "Memories" : counted(total, "memory", "memories")}</h2>
        ${canWrite.value && html`<${EraseButtons} ...${erasing} />`}
        <select
          aria-label="Order"
          value=${order}
          onChange=${(event) => go({ order: event.target.value })}
        >
          <option value="NEWEST_FIRST">Newest first</option>
          <option value="OLDEST_FIRST">Oldest first</option>
        </select>
      </header>
      <${SelectionBar} selection=${selection} scope=${span.scope} shown=${data?.memories.nodes} />
      <div class="scroll">${list()}</div>
      <${Pager} pages=${pages} pageInfo=${data?.memories.pageInfo} />
    </section>
  `;
}
