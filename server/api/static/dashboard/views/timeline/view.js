import { useQuery } from "../../api/live.js";
import { clip, counted, moment } from "../../format.js";
import { Choice } from "../../parts/controls.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { Link, go, param, params, toView } from "../../route.js";
import { html, useRef, useState } from "../../vendor/preact.js";
import { EpisodeConversation, SessionConversation } from "./conversation.js";
import { AtMessage } from "./message.js";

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
  to: { episode: episode.id, message: null },
  scope: episode.scope,
  time: episode.startedAt,
  size: counted(episode.messageCount, "message"),
  title: episode.title,
  note: episode.entities.map(({ name }) => name).join(" · "),
});

const sessionStop = ({ scope, name, lastActiveAt, memoryCount, lastMessage }) => ({
  to: { session: name, in: scope },
  scope,
  time: lastActiveAt,
  size: counted(memoryCount, "memory", "memories"),
  title: name,
  note: clip(lastMessage?.text ?? "", 120),
});

const identify = (to) => to && (to.episode ?? JSON.stringify([to.in, to.session]));

function conversationAt(to, onGone) {
  const key = identify(to);
  if (to.message)
    return html`<${AtMessage} key=${key + to.message} episode=${to.episode} message=${to.message} />`;
  if (to.episode) return html`<${EpisodeConversation} key=${key} id=${to.episode} onGone=${onGone} />`;
  return html`<${SessionConversation} key=${key} scope=${to.in} name=${to.session} onGone=${onGone} />`;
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
    (param("episode") && { episode: param("episode"), message: param("message") }) ??
    (param("session") && { session: param("session"), in: params("in") });
  // With none chosen, the latest is shown, and stays when a newer one starts.
  const latest = useRef();
  const [isGone, setGone] = useState(false);
  if (!latest.current || (isGone && stops)) latest.current = stops?.[0]?.to;
  const shown = chosen ?? latest.current;

  function list() {
    if (!stops) return html`<${Pending} error=${error} />`;
    if (!stops.length) return html`<${Empty}>No ${by} yet. They form as messages arrive.<//>`;
    return html`
      <ol class="stops" aria-label="Timeline">
        ${stops.map((stop) => html`<${Stop} key=${JSON.stringify(stop.to)} stop=${stop} span=${span} isShown=${identify(stop.to) === identify(shown)} />`)}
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
      ${shown && conversationAt(shown, chosen ? undefined : setGone)}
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
