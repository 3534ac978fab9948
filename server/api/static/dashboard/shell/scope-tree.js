import { COUNTING, useQuery } from "../api/live.js";
import { compact, counted } from "../format.js";
import { Problem } from "../parts/notices.js";
import { Pager } from "../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../parts/pages.js";
import { Link, go, toScope } from "../route.js";
import { html, useState } from "../vendor/preact.js";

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
      <${Jump} root=${root} />
      <div class="branch">
        <${ScopeLink} path=${root} name=${name} stats=${data?.stats} selected=${selected} />
      </div>
      <${Children} parent=${root} selected=${selected} />
    </nav>
  `;
}

/** For a scope among thousands, and for one that holds nothing yet. */
function Jump({ root }) {
  function jump({ key, target, isComposing }) {
    if (key !== "Enter" || isComposing) return;
    const below = target.value.split("/").map((name) => name.trim());
    go(toScope([...root, ...below.filter(Boolean)]));
    target.value = "";
  }
  return html`<input
    aria-label="Go to a scope"
    placeholder="Go to acme/alice"
    enterkeyhint="go"
    onKeyDown=${jump}
  />`;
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
  const isOpen = scope.hasChildren && (choice ?? startsWith(selected, scope.path));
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
  const isSelected = path.length === selected.length && startsWith(selected, path);
  return html`
    <${Link} to=${toScope(path)} aria-current=${isSelected && "page"}>
      <bdi title=${name}>${name}</bdi>
      ${stats && html`<span class="count" title=${counted(stats.memories, "memory", "memories")}>${compact(stats.memories)}</span>`}
    <//>
  `;
}

const startsWith = (path, prefix) => prefix.every((name, index) => path[index] === name);
