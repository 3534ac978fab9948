import { connection, failedReads } from "../api/state.js";
import { canWrite, viewer } from "../api/viewer.js";
import { Link, go, param, toScope } from "../route.js";
import { html } from "../vendor/preact.js";
import { addMemory } from "../views/memories/dialogs.js";

const STATES = {
  connecting: "Connecting",
  live: "Live",
  failing: "Not up to date",
  unreachable: "No live updates",
  reconnecting: "Reconnecting",
  stopped: "Stopped",
};

export function reaches() {
  const { scope, readsAncestors } = viewer.value;
  const above = readsAncestors || !scope.length ? [["WITH_ANCESTORS", "With scopes above"]] : [];
  return new Map([
    ["WITH_DESCENDANTS", "With scopes below"],
    ["EXACT", "This scope only"],
    ...above,
  ]);
}

function Reach({ reach, prefersAgents }) {
  const options = [...(prefersAgents ? [["", "As an agent"]] : []), ...reaches()];
  // The default stays out of the URL, or Recall would take it for a choice.
  const choose = (value) => go({ reach: value === options[0][0] ? null : value });
  return html`
    <select
      aria-label="Reach"
      value=${prefersAgents && param("reach") !== reach ? "" : reach}
      onChange=${(event) => choose(event.target.value)}
    >
      ${options.map(([value, label]) => html`<option key=${value} value=${value}>${label}</option>`)}
    </select>
  `;
}

export function Header({ span: { scope, reach }, choice }) {
  const { state: feed, error } = connection.value;
  const state = feed === "live" && failedReads.value ? "failing" : feed;
  const crumbs = scope.map((name, index) => {
    const isWithinKey = index + 1 >= viewer.value.scope.length;
    const crumb = isWithinKey
      ? html`<${Link} to=${toScope(scope.slice(0, index + 1))}>${name}<//>`
      : name;
    return html`<bdi>${crumb}</bdi>`;
  });
  return html`
    <header class="header">
      <button class="narrow-only" popovertarget="sidebar">Scopes</button>
      <h1 class="crumbs">${scope.length ? crumbs : "All scopes"}</h1>
      <span
        class=${`connection ${state}`}
        role="status"
        aria-label="Connection"
        title=${error?.message}
      >
        ${STATES[state]}
      </span>
      <div class="actions">
        ${choice !== "none" && html`<${Reach} reach=${reach} prefersAgents=${choice === "agent"} />`}
        ${canWrite.value && html`<button class="primary" onClick=${() => addMemory(scope)}>Add memory</button>`}
      </div>
    </header>
  `;
}
