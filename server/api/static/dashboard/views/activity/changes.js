import { recentChanges } from "../../api/feed.js";
import { useLive } from "../../api/live.js";
import { connection, watchedSince } from "../../api/state.js";
import { capitalized, clockWithSeconds, words } from "../../format.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Link, toView } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";
import { withLabels } from "./labels.js";

const TYPES = {
  MEMORY: "Memories",
  ENTITY: "Entities",
  RELATION: "Relations",
  EPISODE: "Episodes",
  REMINDER: "Reminders",
  SESSION_LOG: "Session logs",
  SCOPE_STATE: "Shared state",
};
const UNOPENED = ["SESSION_LOG", "SCOPE_STATE"];

export function Changes({ span }) {
  const [type, setType] = useState("");
  const { data, error } = useLive((ask) => withLabels(ask, recentChanges(span, type)), [span, type]);
  const { state } = connection.value;
  const watching =
    state === "live"
      ? `Watching these scopes since ${clockWithSeconds(watchedSince.value)}.`
      : state === "connecting"
        ? "Connecting…"
        : "Not connected, so new changes do not appear.";

  function list() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!data.length) return html`<${Empty}>Changes appear here while this page watches.<//>`;
    return html`<ol class="rows" aria-label="Changes">
      ${data.map((change) => html`<${Change} key=${change.number} ...${change} />`)}
    </ol>`;
  }

  return html`
    <section class="card changes">
      <header>
        <h2>Feed</h2>
        <select
          aria-label="Type of record"
          value=${type}
          onChange=${(event) => setType(event.target.value)}
        >
          <option value="">Everything</option>
          ${Object.entries(TYPES).map(([value, label]) => html`<option value=${value}>${label}</option>`)}
        </select>
      </header>
      <div class="scroll">${list()}</div>
      <footer>${watching}</footer>
    </section>
  `;
}

function Change({ kind, type, at, recordId, label, isLater }) {
  const content = html`
    <div class="byline">
      <span class=${`chip tinted ${kind.toLowerCase()}`}>${capitalized(type)} ${words(kind)}</span>
      <time datetime=${at}>${clockWithSeconds(at)}</time>
    </div>
    <p class="text clamped" dir="auto">
      ${isLater && html`<span class="muted">Changed since. Now: </span>`}
      ${label ?? html`<span class="muted">No longer stored</span>`}
    </p>
  `;
  const views = { EPISODE: toView("timeline", { episode: recordId }), REMINDER: toView("mind") };
  const to = label && !UNOPENED.includes(type) && (views[type] ?? { open: recordId });
  return html`<li>
    ${to ? html`<${Link} class="row" to=${to}>${content}<//>` : html`<div class="row">${content}</div>`}
  </li>`;
}
