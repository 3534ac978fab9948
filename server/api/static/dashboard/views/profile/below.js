// The way from a parent scope to the people below it.
import { useQuery } from "../../api/live.js";
import { Problem } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { Link, toScope } from "../../route.js";
import { html } from "../../vendor/preact.js";

const BELOW = `query Below($scope: [String!]!, ${PAGE_VARIABLES}) {
  scopes(scope: $scope, ${PAGE_ARGUMENTS}) { nodes { name path } ${PAGE_INFO} }
}`;

/** @param {{ scope: string[] }} props */
export function ScopesBelow({ scope }) {
  const pages = usePages([scope], { size: 20 });
  const options = { holdsText: false, keepsLast: true };
  const { data, error } = useQuery(BELOW, { scope, ...pages.variables }, options);
  /** @type {{ name: string, path: string[] }[]} */
  const below = data?.scopes.nodes ?? [];
  if (!below.length) return html`<${Problem} error=${error} />`;
  return html`
    <section class="card scopes-below">
      <header><h2>Scopes below <span class="muted">each has its own</span></h2></header>
      <ul class="chips" aria-label="Scopes below">
        ${below.map(({ name, path }) => html`<li key=${name}><${Link} class="chip" to=${toScope(path)}><bdi>${name}</bdi><//></li>`)}
      </ul>
      <${Pager} pages=${pages} pageInfo=${data.scopes.pageInfo} />
    </section>
  `;
}
