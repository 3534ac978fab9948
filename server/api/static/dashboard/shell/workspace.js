import { followChanges } from "../api/feed.js";
import { useQuery } from "../api/live.js";
import { viewer } from "../api/viewer.js";
import { DetailPane } from "../details/pane.js";
import { capitalized, compact } from "../format.js";
import { Problem } from "../parts/notices.js";
import { Status } from "../parts/status.js";
import { Link, param, params, toView } from "../route.js";
import { isTemporary } from "../vendor/client.js";
import { html, useEffect } from "../vendor/preact.js";
import { Activity } from "../views/activity/view.js";
import { Context } from "../views/context/view.js";
import { Graph } from "../views/graph/view.js";
import { Keys } from "../views/keys/view.js";
import { Memories } from "../views/memories/view.js";
import { Mind } from "../views/mind/view.js";
import { Overview } from "../views/overview.js";
import { Profile } from "../views/profile/view.js";
import { Recall } from "../views/recall/view.js";
import { Timeline } from "../views/timeline/view.js";
import { Transfer } from "../views/transfer/view.js";
import { Header, reaches } from "./header.js";
import { Sidebar } from "./sidebar.js";
import { Welcome } from "./welcome.js";

const STATS = `query Stats($scope: [String!]!, $reach: Reach!) {
  stats(scope: $scope, reach: $reach) { memories entities relations episodes }
  own: stats(scope: $scope, reach: EXACT) { entities }
  below: memories(scope: $scope, reach: WITH_DESCENDANTS, first: 1) { nodes { id } }
}`;
// `isOffered` says whether this key may use a view. With `reach`, the view either reads as an agent
// would until another is chosen, or has none to choose.
const VIEWS = new Map([
  ["overview", { View: Overview }],
  ["profile", { View: Profile, reach: "none" }],
  ["memories", { View: Memories, count: "memories" }],
  ["recall", { View: Recall, reach: "agent" }],
  ["context", { View: Context, reach: "none" }],
  ["graph", { View: Graph, count: "entities" }],
  ["timeline", { View: Timeline, count: "episodes" }],
  ["mind", { View: Mind }],
  ["activity", { View: Activity }],
  ["transfer", { View: Transfer, label: "Export", reach: "none" }],
  ["keys", { View: Keys, reach: "none", isOffered: () => viewer.value.role === "ADMIN" && !viewer.value.expiresAt }],
]);

const offeredViews = () => new Map([...VIEWS].filter(([, { isOffered }]) => isOffered?.() ?? true));
const currentView = () => (offeredViews().has(param("view")) ? param("view") : "memories");

/** Each view is given a `span`: the scope and the reach that its reads cover. */
export function Workspace() {
  const scope = params("scope").length ? params("scope") : viewer.value.scope;
  const reach = reaches().has(param("reach")) ? param("reach") : "WITH_DESCENDANTS";
  const span = { scope, reach };
  const identity = JSON.stringify(span);
  useEffect(() => followChanges(span), [identity]);
  return html`
    <div class="workspace">
      <button class="skip" onClick=${() => document.querySelector("main").focus()}>
        Skip to content
      </button>
      <${Sidebar} selected=${scope} />
      <div class="column">
        <${Header} span=${span} choice=${VIEWS.get(currentView()).reach} />
        <${Content} key=${identity} span=${span} />
      </div>
      <${Status} />
    </div>
  `;
}

function Content({ span }) {
  const { data, error } = useQuery(STATS, span, { holdsText: false });
  const current = currentView();
  const { View, label } = VIEWS.get(current);
  useEffect(() => {
    document.title = [label ?? capitalized(current), ...span.scope.slice(-1), "Reverie"].join(" · ");
  }, [current]);

  // A graph is of one scope, whatever the reach.
  const counts = data && { ...data.stats, entities: data.own.entities };

  function body() {
    if (error && !isTemporary(error)) return html`<${Problem} error=${error} />`;
    const isEmpty = data && !data.stats.memories && !data.stats.entities && !data.below.nodes.length;
    if (isEmpty && ["overview", "memories"].includes(current))
      return html`<${Welcome} span=${span} />`;
    return html`<${View} span=${span} stats=${data?.stats} />`;
  }

  return html`
    <nav class="tabs" aria-label="Views">
      ${[...offeredViews()].map(
        ([name, { count, label }]) => html`
          <${Link}
            to=${toView(name === "memories" ? null : name)}
            aria-current=${name === current && "page"}
          >
            ${label ?? capitalized(name)}
            ${counts?.[count] > 0 && html`<span class="count" title=${count}>${compact(counts[count])}</span>`}
          <//>
        `,
      )}
    </nav>
    <div class="content">
      <main tabindex="-1" class=${`view-${current}`}>${body()}</main>
      ${param("open") && html`<${DetailPane} id=${param("open")} />`}
    </div>
  `;
}
