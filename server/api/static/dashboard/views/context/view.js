// What the agent sees: the text that `context` gives for a question.
import { useChangesAbove } from "../../api/above.js";
import { request } from "../../api/client.js";
import { useLive } from "../../api/live.js";
import { number } from "../../format.js";
import { matching } from "../../matching.js";
import { Combobox } from "../../parts/combobox.js";
import { Choice, SettlingInput } from "../../parts/controls.js";
import { Empty, Pending } from "../../parts/notices.js";
import { notify } from "../../parts/status.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { ScopesBelow } from "../profile/below.js";
import { Sections } from "./sections.js";

/**
 * @typedef {import("../profile/reading.js").Ask} Ask
 * @typedef {import("./sections.js").Source} Source
 *
 * @typedef {object} Built
 * @property {string} text
 * @property {number} tokens
 * @property {import("./sections.js").Line[]} lines
 * @property {Map<string, Source>} sources by id
 */

const CONTEXT = `query Context($scope: [String!]!, $query: String, $session: String, $maxTokens: Int!) {
  context(scope: $scope, query: $query, session: $session, maxTokens: $maxTokens) {
    text tokens lines { section text sourceId } memories { __typename id kind scope }
  }
}`;
const SOURCES = `query ContextSources($ids: [ID!]!) {
  nodes(ids: $ids) { __typename id ... on ScopedRecord { scope } }
}`;
const SESSIONS = `query ContextSessions($scope: [String!]!) {
  sessions(scope: $scope, first: 100) { nodes { name } }
}`;
const [USUAL_TOKENS, MOST_TOKENS] = [2000, 200_000];
const FORMS = [
  ["", "With sources"],
  ["text", "Exact text"],
];

/** @param {{ span: import("../../api/span.js").Span }} props */
export function Context({ span }) {
  const { scope } = span;
  const [query, session] = [param("q"), param("session")];
  const maxTokens = Number(param("tokens") ?? USUAL_TOKENS);
  const isBudget = Number.isInteger(maxTokens) && maxTokens >= 0 && maxTokens <= MOST_TOKENS;
  useChangesAbove(span);

  /** @param {string} name */
  const set = (name) => (/** @type {string} */ value) => go({ [name]: value }, { replace: true });
  /** @param {string} typed @param {AbortSignal} signal */
  async function sessions(typed, signal) {
    /** @type {{ sessions: { nodes: { name: string }[] } }} */
    const found = await request(SESSIONS, { scope }, signal);
    const names = found.sessions.nodes.map(({ name }) => name);
    return matching(names, typed).map((value) => ({ value }));
  }

  return html`
    <div class="asking">
      <label>
        Question
        <${SettlingInput} placeholder="What the user asks" dir="auto" value=${query} onSettle=${set("q")} />
      </label>
      <label>
        Budget in tokens
        <${SettlingInput}
          type="number"
          min="0"
          placeholder=${USUAL_TOKENS}
          aria-invalid=${!isBudget}
          value=${param("tokens")}
          onSettle=${set("tokens")}
        />
      </label>
      <div>
        <label for="context-session">Session</label>
        <${Combobox}
          id="context-session"
          type="search"
          placeholder="None"
          source=${sessions}
          value=${session}
          onChoose=${(/** @type {{ value: string }} */ { value }) => set("session")(value)}
          onEnter=${set("session")}
          onType=${(/** @type {string} */ typed) => typed || set("session")("")}
        />
      </div>
    </div>
    <${ScopesBelow} scope=${scope} />
    ${
      isBudget
        ? html`<${Seen} asked=${{ scope, query, session, maxTokens }} />`
        : html`<p class="problem" role="alert">The budget must be a whole number from 0 to ${number(MOST_TOKENS)}.</p>`
    }
  `;
}

/** @param {{ asked: { scope: string[], query?: string, maxTokens: number } }} props */
function Seen({ asked }) {
  /** @type {{ data?: Built, error?: Error }} */
  const { data: built, error } = useLive((/** @type {Ask} */ ask) => read(ask, asked), asked);
  const form = param("as") === "text" ? "text" : "";

  async function copy() {
    if (!built?.text) return;
    try {
      await navigator.clipboard.writeText(built.text);
      notify("Copied.");
    } catch {
      // A page that is not served over HTTPS or from this machine has no clipboard.
      go({ as: "text" }, { replace: true });
      notify("The browser did not allow copying. Select the text, and copy it yourself.");
    }
  }

  function body() {
    if (!built) return html`<${Pending} error=${error} />`;
    if (!built.text) {
      return html`<${Empty}>An agent would get nothing: no memory here bears on this and fits the budget.<//>`;
    }
    if (form) return html`<pre class="exact">${built.text}</pre>`;
    return html`<${Sections} built=${built} scope=${asked.scope} />`;
  }

  return html`
    <section class="card fill seen">
      <header>
        <h2>
          What the agent sees${" "}
          <span class="muted">${built && `${number(built.tokens)} of ${number(asked.maxTokens)} tokens`}</span>
        </h2>
        <${Choice} label="Show" options=${FORMS} value=${form} onChange=${(/** @type {string} */ as) => go({ as }, { replace: true })} />
        <button aria-disabled=${!built?.text} onClick=${copy}>Copy</button>
      </header>
      <div class="scroll" tabindex="0" role="region" aria-label="The context">${body()}</div>
      <footer>
        From this scope and those above it that this key can read.
        ${!asked.query?.trim() && " With no question, it is an overview."}
      </footer>
    </section>
  `;
}

/**
 * @param {Ask} ask
 * @param {object} asked
 * @returns {Promise<Built>}
 */
async function read(ask, asked) {
  /** @type {{ context: Omit<Built, "sources"> & { memories: Source[] } }} */
  const { context } = await ask(CONTEXT, asked);
  const sources = new Map(context.memories.map((memory) => [memory.id, memory]));
  const ids = context.lines.flatMap(({ sourceId: id }) => (id && !sources.has(id) ? id : []));
  const others = ids.length ? (await ask(SOURCES, { ids })).nodes : [];
  for (const source of others) if (source) sources.set(source.id, source);
  return { ...context, sources };
}
