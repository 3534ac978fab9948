import { recentChanges } from "../../api/feed.js";
import { useLive } from "../../api/live.js";
import { capitalized, clip, clockWithSeconds, path, statement, words } from "../../format.js";
import { Empty, Pending } from "../../parts/notices.js";
import { Link, toView } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";

const LABEL = `fragment Label on Node {
  ... on Memory { text }
  ... on Reminder { text }
  ... on Entity { name }
  ... on Episode { title }
  ... on SessionLog { name: session }
  ... on ScopeState { scope }
  ... on Relation { predicate subject { name } object { name } }
}`;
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

export function Changes() {
  const [type, setType] = useState("");
  const { data, error } = useLive((ask) => withLabels(ask, recentChanges(type)), [type]);

  function list() {
    if (!data) return html`<${Pending} error=${error} />`;
    if (!data.length) return html`<${Empty}>Nothing has changed since you opened this scope.<//>`;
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
    </section>
  `;
}

function Change({ kind, type, at, recordId, label }) {
  const content = html`
    <div class="byline">
      <span class=${`chip tinted ${kind.toLowerCase()}`}>${capitalized(type)} ${words(kind)}</span>
      <time datetime=${at}>${clockWithSeconds(at)}</time>
    </div>
    ${label ? html`<p class="text clamped" dir="auto">${label}</p>` : html`<p class="muted">Erased</p>`}
  `;
  const views = { EPISODE: toView("timeline", { episode: recordId }), REMINDER: toView("mind") };
  const to = label && !UNOPENED.includes(type) && (views[type] ?? { open: recordId });
  return html`<li>
    ${to ? html`<${Link} class="row" to=${to}>${content}<//>` : html`<div class="row">${content}</div>`}
  </li>`;
}

/** Names each change by its record as it is now. */
async function withLabels(ask, changes) {
  const ids = [...new Set(changes.map(({ recordId }) => recordId))];
  if (!ids.length) return [];
  const declarations = ids.map((_, n) => `$id${n}: ID!`);
  const fields = ids.map((_, n) => `record${n}: node(id: $id${n}) { ...Label }`);
  const variables = Object.fromEntries(ids.map((id, n) => [`id${n}`, id]));
  const records = await ask(`query Labels(${declarations}) { ${fields} } ${LABEL}`, variables);
  return changes.map((change) => {
    const record = records[`record${ids.indexOf(change.recordId)}`];
    return { ...change, label: record && clip(labelOf(record), 200) };
  });
}

function labelOf(record) {
  if (record.predicate) return statement(record);
  return record.text ?? record.name ?? record.title ?? path(record.scope);
}
