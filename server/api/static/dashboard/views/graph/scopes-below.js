// A graph is of one scope, so a parent leads to those below it that have one.
import { useQuery } from "../../api/live.js";
import { counted } from "../../format.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Link, toScope } from "../../route.js";
import { html } from "../../vendor/preact.js";

// The entities lead straight to graphs at any depth, and the children to those that they missed.
const BELOW = `query Below($scope: [String!]!) {
  own: stats(scope: $scope) { entities }
  entities(scope: $scope, reach: WITH_DESCENDANTS, first: 100) { totalCount nodes { scope } }
  scopes(scope: $scope, first: 20) { nodes { path stats { entities } } }
}`;
const MOST_SHOWN = 20;

/** @param {{ scope: string[], isAll?: boolean }} props `isAll` when the scope has no graph itself */
export function ScopesBelow({ scope, isAll }) {
  const { data, error } = useQuery(BELOW, { scope }, { types: ["ENTITY"], restFactor: 10 });
  if (!data) return isAll ? html`<${Pending} error=${error} />` : null;
  const paths = pathsBelow(scope, data.entities.nodes, data.scopes.nodes);
  if (!paths.length) {
    const hint = "The people, places and things that memories name will appear here.";
    return isAll ? html`<${Empty}>${hint}<//>` : null;
  }
  const count = counted(data.entities.totalCount - data.own.entities, "entity", "entities");
  const links = html`
    <ul class="chips" aria-label="Scopes with a graph">
      ${paths.slice(0, isAll ? MOST_SHOWN : 3).map((path) => {
        const name = path.slice(scope.length).join(" / ");
        return html`<li key=${name}><${Link} class="chip" dir="auto" to=${toScope(path)}>${name}<//></li>`;
      })}
    </ul>
  `;
  if (!isAll)
    return html`<div class="toolbar muted">The scopes below hold ${count}, such as in ${links}</div>`;
  return html`
    <div class="scroll graphs-below">
      <${Empty}>
        <p>This scope has no graph of its own. The scopes below it hold ${count}:</p>
        ${links}
      <//>
    </div>
  `;
}

/**
 * @param {string[]} scope
 * @param {{ scope: string[] }[]} entities
 * @param {{ path: string[], stats: { entities: number } }[]} children
 */
function pathsBelow(scope, entities, children) {
  const found = entities.map((entity) => entity.scope).filter((path) => path.length > scope.length);
  const missed = children
    .filter(({ stats }) => stats.entities)
    .map(({ path }) => path)
    .filter((child) => !found.some((path) => path[scope.length] === child.at(-1)));
  const byName = new Map([...found, ...missed].map((path) => [path.join("\n"), path]));
  return [...byName].sort(([a], [b]) => a.localeCompare(b)).map(([, path]) => path);
}
