import { useLive, useQuery } from "../../api/live.js";
import { RelationList, STATEMENT_FIELDS } from "../../details/sections.js";
import { counted } from "../../format.js";
import { Choice, SettlingInput } from "../../parts/controls.js";
import { Empty, Pending, Problem } from "../../parts/notices.js";
import { Link, go, param, params, toScope } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";
import { Canvas } from "./canvas.js";
import { TimeSlider } from "./time-slider.js";

const GRAPH = `query Graph($scope: [String!]!, $around: ID, $validAt: DateTime, $first: Int!) {
  graph(scope: $scope, around: $around, depth: 1, validAt: $validAt, first: $first) {
    entities { id name type mentionCount }
    relations { ${STATEMENT_FIELDS} }
    truncated
  }
}`;
const NAMED = `query Named($scope: [String!]!, $name: String) {
  entities(scope: $scope, name: $name, first: 8) { nodes { id name } }
}`;
const BELOW =
  "query Below($scope: [String!]!) { scopes(scope: $scope, first: 12) { nodes { name path } } }";
const BEST_CONNECTED = 40;
const NEIGHBOURS = 25;
const EXPANSIONS = 6;

const expansionsWith = (id) =>
  [...params("expand").filter((each) => each !== id), id].slice(-EXPANSIONS);
const toEntity = (id) => ({ expand: expansionsWith(id), open: id });

export function Graph({ span: { scope } }) {
  const [name, setName] = useState("");
  return html`
    <div class="toolbar">
      <${SettlingInput}
        aria-label="Find an entity"
        placeholder="Find an entity"
        value=${name}
        onSettle=${setName}
      />
      ${name.trim() && html`<${Matches} scope=${scope} name=${name.trim()} />`}
    </div>
    <${GraphCard} scope=${scope} />
  `;
}

function Matches({ scope, name }) {
  const { data, error } = useQuery(NAMED, { scope, name }, { types: ["ENTITY"] });
  if (!data) return html`<${Problem} error=${error} />`;
  if (!data.entities.nodes.length)
    return html`<span class="muted">No name begins with that.</span>`;
  return data.entities.nodes.map(
    ({ id, name }) => html`<${Link} class="chip" dir="auto" to=${toEntity(id)}>${name}<//>`,
  );
}

export function GraphCard({ scope }) {
  const [shape, setShape] = useState("map");
  const [validAt, expanded] = [param("at"), params("expand").slice(-EXPANSIONS)];
  const { data, error, isLoading } = useLive(
    (ask) => loadGraph(ask, { scope, validAt }, expanded),
    [scope, validAt, expanded],
    {
      types: ["ENTITY", "RELATION"],
      // The map moves from one state to the next, and is dimmed meanwhile.
      keepsLast: true,
    },
  );

  function body() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!data.entities.length) return html`<${NoEntities} scope=${scope} />`;
    if (shape === "list")
      return html`<div class="scroll"><${RelationList} relations=${data.relations} /></div>`;
    const select = (id, isEntity) => go(isEntity ? toEntity(id) : { open: id });
    return html`<${Canvas} graph=${data} selected=${param("open")} onSelect=${select} />`;
  }

  const size =
    data &&
    `${counted(data.entities.length, "entity", "entities")}, ${counted(data.relations.length, "relation")}`;
  return html`
    <section class="card fill graph" aria-busy=${isLoading}>
      <header>
        <h2>
          Graph <span class="muted">${size}${data?.truncated && "; click an entity for more"}</span>
        </h2>
        ${expanded.length > 0 && html`<${Link} to=${{ expand: null }}>Collapse<//>`}
        <${Choice}
          label="Shape"
          options=${[
            ["map", "Map"],
            ["list", "List"],
          ]}
          value=${shape}
          onChange=${setShape}
        />
      </header>
      ${body()}
      <${TimeSlider}
        scope=${scope}
        value=${validAt}
        onChange=${(at) => go({ at }, { replace: true })}
      />
    </section>
  `;
}

/** The best-connected entities, and the neighbours of those that were expanded. */
async function loadGraph(ask, variables, expanded) {
  const unlessErased = (error) => (error.code === "NOT_FOUND" ? null : Promise.reject(error));
  const answers = await Promise.all([
    ask(GRAPH, { ...variables, first: BEST_CONNECTED }),
    ...expanded.map((around) =>
      ask(GRAPH, { ...variables, around, first: NEIGHBOURS }).catch(unlessErased),
    ),
  ]);
  const graphs = answers.filter(Boolean).map(({ graph }) => graph);
  const all = (field) => [
    ...new Map(graphs.flatMap((graph) => graph[field]).map((each) => [each.id, each])).values(),
  ];
  const isPast = Boolean(variables.validAt);
  return {
    entities: all("entities"),
    relations: all("relations"),
    truncated: graphs[0].truncated,
    isPast,
  };
}

function NoEntities({ scope }) {
  const below = useQuery(BELOW, { scope }, { types: ["MEMORY"] }).data?.scopes.nodes ?? [];
  if (!below.length)
    return html`<${Empty}>The people, places and things that memories name will appear here.<//>`;
  return html`
    <${Empty}>
      <p>Each scope has a graph of its own, and this one's is empty. Try one below it:</p>
      <div class="chips">
        ${below.map(({ name, path }) => html`<${Link} class="chip" to=${toScope(path)}>${name}<//>`)}
      </div>
    <//>
  `;
}
