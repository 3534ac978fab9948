// Opens an episode at one of its messages.
import { useLive } from "../../api/live.js";
import { Pending } from "../../parts/notices.js";
import { html, useRef } from "../../vendor/preact.js";
import { EpisodeConversation, PAGE_SIZE } from "./conversation.js";

const EPISODE_OF = `query EpisodeOf($message: ID!) {
  node(id: $message) { ... on Memory { episode { id } } }
}`;
const IDS = `query MessageIds($id: ID!, $first: Int, $after: String) {
  node(id: $id) {
    ... on Episode {
      memories(first: $first, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } }
    }
  }
}`;

/** @typedef {{ id?: string, start?: import("../../parts/pages.js").Place }} Found */
/** @typedef {(document: string, variables: object) => Promise<any>} Ask */

/** @param {{ episode: string, message: string }} props */
export function AtMessage({ episode, message }) {
  // It is looked for until there is an answer, and then the reader's place is their own.
  const found = useRef(/** @type {Found | undefined} */ (undefined));
  const { error } = useLive(
    async (/** @type {Ask} */ ask) => (found.current ??= await find(ask, message)),
    [message],
    { types: [], holdsText: false },
  );
  if (!found.current) return html`<${Pending} error=${error} />`;
  const { id = episode, start } = found.current;
  return html`
    ${!start && html`<p class="warning">That message is no longer in this conversation.</p>`}
    <${EpisodeConversation} id=${id} start=${start} marked=${message} />
  `;
}

/**
 * The message's episode, which is another than the link's if episodes have joined, and its page.
 * @param {Ask} ask
 * @param {string} message
 * @returns {Promise<Found>}
 */
async function find(ask, message) {
  const id = (await ask(EPISODE_OF, { message })).node?.episode?.id;
  if (!id) return {};
  let after;
  for (let page = 1; ; page++) {
    /** @type {{ nodes: { id: string }[], pageInfo: any } | undefined} */
    const listed = (await ask(IDS, { id, first: PAGE_SIZE, after })).node?.memories;
    if (listed?.nodes.some((each) => each.id === message)) {
      return { id, start: after ? { page, after } : {} };
    }
    if (!listed?.pageInfo.hasNextPage) return {};
    after = listed.pageInfo.endCursor;
  }
}
