import { COUNTING, useQuery } from "../api/live.js";
import { isSameScope, isWithin } from "../api/span.js";
import { compact, counted } from "../format.js";
import { Problem } from "../parts/notices.js";
import { Pager } from "../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../parts/pages.js";
import { Link, toScope } from "../route.js";
import { html, useState } from "../vendor/preact.js";
import { GoTo } from "./go-to.js";

const TOTAL = `query Total($scope: [String!]!) { stats(scope: $scope, reach: WITH_DESCENDANTS) { memories } }`;
const CHILDREN = `query Children($scope: [String!]!, ${PAGE_VARIABLES}) {
  scopes(scope: $scope, ${PAGE_ARGUMENTS}) {
    nodes { path name hasChildren stats { memories } }
    ${PAGE_INFO}
  }
}`;
// The feed covers only the selected scope, so the others' counts are polled.
const REFRESH = { ...COUNTING, everyMs: 10_000 };

export function ScopeTree({ root, selected }) {
  const { data } = useQuery(TOTAL, { scope: root }, REFRESH);
  const name = root.join(" / ") || "All scopes";
  return html`
    <nav class="tree" aria-label="Scopes">
      <${GoTo} />
      <div class="branch">
        <${ScopeLink} path=${root} name=${name} stats=${data?.stats} selected=${selected} />
      </div>
      <${Children} parent=${root} selected=${selected} />
    </nav>
  `;
}

function Children({ parent, selected }) {
  const pages = usePages(parent, { size: 30 });
  const { data, error } = useQuery(CHILDREN, { scope: parent, ...pages.variables }, REFRESH);
  return html`
    <${Problem} error=${error} />
    <ul>
      ${data?.scopes.nodes.map((scope) => html`<${Branch} key=${scope.name} scope=${scope} selected=${selected} />`)}
    </ul>
    <${Pager} pages=${pages} pageInfo=${data?.scopes.pageInfo} />
  `;
}

function Branch({ scope, selected }) {
  const [choice, setChoice] = useState();
  const isOpen = scope.hasChildren && (choice ?? isWithin(selected, scope.path));
  const toggle = html`
    <button
      class="twisty"
      aria-expanded=${isOpen}
      aria-label=${`Scopes under ${scope.name}`}
      onClick=${() => setChoice(!isOpen)}
    />
  `;
  return html`
    <li>
      <div class="branch">
        ${scope.hasChildren ? toggle : html`<span class="twisty" />`}
        <${ScopeLink} ...${scope} selected=${selected} />
      </div>
      ${isOpen && html`<${Children} parent=${scope.path} selected=${selected} />`}
    </li>
  `;
}

function ScopeLink({ path, name, stats, selected }) {
  const isSelected = isSameScope(selected, path);
  return html`
    <${Link} to=${toScope(path)} aria-current=${isSelected && "page"}>
      <bdi title=${name}>${name}</bdi>
      ${stats && html`<span class="count" title=${counted(stats.memories, "memory", "memories")}>${compact(stats.memories)}</span>`}
    <//>
  `;
}
