import { useQuery } from "../../api/live.js";
import { capitalized } from "../../format.js";
import { SettlingInput } from "../../parts/controls.js";
import { KINDS } from "../../parts/memory.js";
import { Link, go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";

const NAMES = ["kind", "speaker", "session", "tag", "from", "to", "entity", "valid"];
const ENTITY = "query EntityName($id: ID!) { node(id: $id) { ... on Entity { name } } }";

/** The URL's filter, as a MemoryFilter. */
export function filterInUrl() {
  return {
    kinds: KINDS.includes(param("kind")) ? [param("kind")] : undefined,
    speaker: param("speaker"),
    session: param("session"),
    tags: param("tag") && [param("tag")],
    entityId: param("entity"),
    since: midnight(param("from"), 0),
    until: midnight(param("to"), 1),
    anyValidity: param("valid") !== "now",
  };
}

function midnight(date, daysLater) {
  const time = new Date(`${date}T00:00`);
  return Number.isNaN(time.setDate(time.getDate() + daysLater)) ? undefined : time.toISOString();
}

export function Filters() {
  const set = (name) => (value) => go({ [name]: value }, { replace: true });
  const field = (name, attributes) =>
    html`<${SettlingInput} value=${param(name)} onSettle=${set(name)} ...${attributes} />`;
  const text = (name) =>
    field(name, { placeholder: capitalized(name), "aria-label": capitalized(name) });
  const date = (name) =>
    html`<label>${capitalized(name)}${field(name, { type: "date", max: "9998-12-31" })}</label>`;
  const cleared = Object.fromEntries(NAMES.map((name) => [name, null]));
  return html`
    <div class="toolbar filters" role="search" aria-label="Filters">
      <select
        aria-label="Kind"
        value=${param("kind") ?? ""}
        onChange=${(event) => set("kind")(event.target.value)}
      >
        <option value="">Any kind</option>
        ${KINDS.map((kind) => html`<option value=${kind}>${capitalized(kind)}</option>`)}
      </select>
      ${text("speaker")}${text("session")}${text("tag")}${date("from")}${date("to")}
      <label>
        <input
          type="checkbox"
          checked=${param("valid") === "now"}
          onChange=${(event) => set("valid")(event.target.checked && "now")}
        />
        True now
      </label>
      ${param("entity") && html`<${Mentioning} id=${param("entity")} />`}
      ${NAMES.some(param) && html`<${Link} to=${cleared}>Clear filters<//>`}
    </div>
  `;
}

function Mentioning({ id }) {
  const { data } = useQuery(ENTITY, { id }, { types: ["ENTITY"] });
  return html`<span class="chip">Mentions <bdi>${data?.node?.name ?? "an entity"}</bdi></span>`;
}
