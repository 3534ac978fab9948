import { useQuery } from "../../api/live.js";
import { clip, counted, moment } from "../../format.js";
import { Choice } from "../../parts/controls.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { Link, go, param, params, toView } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { EpisodeConversation, SessionConversation } from "./conversation.js";

const EPISODES = `query Episodes($scope: [String!]!, $reach: Reach!, ${PAGE_VARIABLES}) {
  page: episodes(scope: $scope, reach: $reach, ${PAGE_ARGUMENTS}) {
    nodes { id scope title startedAt messageCount entities(first: 5) { name } }
    ${PAGE_INFO}
  }
}`;
const SESSIONS = `query Sessions($scope: [String!]!, $reach: Reach!, ${PAGE_VARIABLES}) {
  page: sessions(scope: $scope, reach: $reach, ${PAGE_ARGUMENTS}) {
    nodes { scope name lastActiveAt memoryCount lastMessage { text } }
    ${PAGE_INFO}
  }
}`;

const episodeStop = (episode) => ({
  to: { episode: episode.id },
  isChosen: param("episode") === episode.id,
  scope: episode.scope,
  time: episode.startedAt,
  size: counted(episode.messageCount, "message"),
  title: episode.title,
  note: episode.entities.map(({ name }) => name).join(" · "),
  conversation: html`<${EpisodeConversation} key=${episode.id} id=${episode.id} />`,
});

const sessionStop = ({ scope, name, lastActiveAt, memoryCount, lastMessage }) => ({
  to: { session: name, in: scope },
  isChosen: JSON.stringify([param("session"), params("in")]) === JSON.stringify([name, scope]),
  scope,
  time: lastActiveAt,
  size: counted(memoryCount, "memory", "memories"),
  title: name,
  note: clip(lastMessage?.text ?? "", 120),
  conversation: sessionConversation(scope, name),
});

function sessionConversation(scope, name) {
  return html`<${SessionConversation}
    key=${JSON.stringify([scope, name])}
    scope=${scope}
    name=${name}
  />`;
}

const LISTS = {
  episodes: { document: EPISODES, toStop: episodeStop, types: ["EPISODE", "ENTITY"] },
  sessions: { document: SESSIONS, toStop: sessionStop, types: ["MEMORY"] },
};

export function Timeline({ span }) {
  const by = param("by") === "sessions" ? "sessions" : "episodes";
  return html`<${Stops} key=${by} span=${span} by=${by} />`;
}

function Stops({ span, by }) {
  const { document, toStop, types } = LISTS[by];
  const pages = usePages(by, { size: 20 });
  const { data, error } = useQuery(document, { ...span, ...pages.variables }, { types });
  const stops = data?.page.nodes.map(toStop);
  const chosen =
    (param("episode") &&
      html`<${EpisodeConversation} key=${param("episode")} id=${param("episode")} />`) ??
    (param("session") && sessionConversation(params("in"), param("session")));

  function list() {
    if (!stops) return html`<${Pending} error=${error} />`;
    if (!stops.length) return html`<${Empty}>No ${by} yet. They form as messages arrive.<//>`;
    const isShown = (stop, index) => (chosen ? stop.isChosen : index === 0);
    return html`
      <ol class="stops" aria-label="Timeline">
        ${stops.map((stop, index) => html`<${Stop} key=${JSON.stringify(stop.to)} stop=${stop} span=${span} isShown=${isShown(stop, index)} />`)}
      </ol>
    `;
  }

  const options = [
    ["episodes", "Episodes"],
    ["sessions", "Sessions"],
  ];
  return html`
    <section class=${`card ${chosen ? "wide-only" : ""}`}>
      <header>
        <${Choice}
          label="Group by"
          options=${options}
          value=${by}
          onChange=${(by) => go(toView("timeline", { by }))}
        />
      </header>
      <div class="scroll">${list()}</div>
      <${Pager} pages=${pages} pageInfo=${data?.page.pageInfo} />
    </section>
    <section class=${`card ${chosen ? "" : "wide-only"}`} aria-label="Conversation">
      <${Link} class="narrow-only back" to=${toView("timeline", { by })}>Back to the timeline<//>
      ${chosen ?? stops?.[0]?.conversation}
    </section>
  `;
}

function Stop({ stop, span, isShown }) {
  const where =
    stop.scope.length !== span.scope.length &&
    html`<bdi class="where">${stop.scope.join(" / ") || "root"}</bdi>`;
  return html`
    <li>
      <${Link} class="row" to=${stop.to} aria-current=${isShown}>
        <div class="byline"><span>${moment(stop.time)}</span><span>${stop.size}</span>${where}</div>
        <p class="text title" dir="auto">${stop.title}</p>
        <p class="text clamped note" dir="auto">${stop.note}</p>
      <//>
    </li>
  `;
}
