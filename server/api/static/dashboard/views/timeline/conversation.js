import { useQuery } from "../../api/live.js";
import { clip, clock, day } from "../../format.js";
import { Kind, ROW_FIELDS } from "../../parts/memory.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Pager } from "../../parts/pager.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES, usePages } from "../../parts/pages.js";
import { Link } from "../../route.js";
import { html, useEffect } from "../../vendor/preact.js";
import { usePlace } from "./place.js";

export const PAGE_SIZE = 100;

const PAGE = `nodes { ${ROW_FIELDS} } ${PAGE_INFO}`;
const EPISODE = `query Episode($id: ID!, ${PAGE_VARIABLES}) {
  node(id: $id) { ... on Episode { title summary memories(${PAGE_ARGUMENTS}) { ${PAGE} } } }
}`;
const SESSION = `query Session($scope: [String!]!, $name: String!, ${PAGE_VARIABLES}) {
  memories(scope: $scope, filter: { session: $name, anyValidity: true }, order: OLDEST_FIRST, ${PAGE_ARGUMENTS}) { ${PAGE} }
}`;

export function EpisodeConversation({ id, start, marked, onGone }) {
  const pages = usePages(id, { size: PAGE_SIZE, start });
  const place = usePlace(pages.page);
  const { data, error } = useQuery(
    EPISODE,
    { id, ...pages.variables },
    { types: ["EPISODE", "MEMORY"] },
  );
  useGone(data && !data.node?.memories, onGone);
  if (!data) return html`<${Pending} error=${error} />`;
  if (!data.node?.memories) return html`<${Empty}>This episode is gone.<//>`;
  return html`<${Conversation} ...${data.node} pages=${pages} place=${place} marked=${marked} />`;
}

export function SessionConversation({ scope, name, onGone }) {
  const pages = usePages([scope, name], { size: PAGE_SIZE });
  const place = usePlace(pages.page);
  const { data, error } = useQuery(
    SESSION,
    { scope, name, ...pages.variables },
    { types: ["MEMORY"] },
  );
  useGone(data && pages.page === 1 && !data.memories.nodes.length, onGone);
  if (!data) return html`<${Pending} error=${error} />`;
  return html`<${Conversation} title=${name} memories=${data.memories} pages=${pages} place=${place} />`;
}

function useGone(isGone, onGone) {
  useEffect(() => {
    onGone?.(Boolean(isGone));
  }, [isGone]);
}

function Conversation({ title, summary, memories: { nodes, pageInfo }, pages, place, marked }) {
  const authorOf = (memory) => memory.speaker ?? memory.role;
  const opener = nodes.length && authorOf(nodes[0]);
  const sideOf = (memory) =>
    memory.kind !== "MESSAGE" ? "aside" : authorOf(memory) === opener ? "near" : "far";
  const isNewDay = (index) =>
    !index || day(nodes[index].occurredAt) !== day(nodes[index - 1].occurredAt);
  return html`
    <header><h2 dir="auto">${title}</h2></header>
    <div class="scroll" ...${place}>
      ${summary && html`<blockquote class="text summary" dir="auto" aria-label="Summary">${summary}</blockquote>`}
      <ol class="conversation">
        ${nodes.map(
          (memory, index) => html`
            <li key=${memory.id}>
              ${isNewDay(index) && html`<div class="day">${day(memory.occurredAt)}</div>`}
              <${Link} class=${`bubble ${sideOf(memory)}`} to=${{ open: memory.id }} aria-current=${memory.id === marked}>
                <div class="byline">
                  ${memory.kind === "MESSAGE" ? html`<bdi class="author">${authorOf(memory)}</bdi>` : html`<${Kind} kind=${memory.kind} />`}
                  ${memory.id === marked && html`<span class="chip followed">The message you followed</span>`}
                  <time>${clock(memory.occurredAt)}</time>
                </div>
                <p class="text" dir="auto">${clip(memory.text, 2000)}</p>
              <//>
            </li>
          `,
        )}
      </ol>
    </div>
    <${Pager} pages=${pages} pageInfo=${pageInfo} />
  `;
}
