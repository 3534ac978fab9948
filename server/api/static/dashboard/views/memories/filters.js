import { useQuery } from "../../api/live.js";
import { capitalized } from "../../format.js";
import { KINDS } from "../../parts/memory.js";
import { Link, go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { DateFilter, OtherZone, endInUrl } from "./date-filter.js";
import { LabelFilter } from "./label-filter.js";

const NAMES = ["kind", "speaker", "role", "session", "tag", "since", "until", "from", "to", "entity", "valid"];
const ENTITY = "query EntityName($id: ID!) { node(id: $id) { ... on Entity { name } } }";

/** The URL's filter, as a MemoryFilter. */
export function filterInUrl() {
  return {
    kinds: KINDS.includes(param("kind")) ? [param("kind")] : undefined,
    speaker: param("speaker"),
    role: param("role"),
    session: param("session"),
    tags: param("tag") && [param("tag")],
    entityId: param("entity"),
    since: endInUrl("since"),
    until: endInUrl("until"),
    anyValidity: param("valid") !== "now",
  };
}

export const isFiltered = () => NAMES.some(param);

/** Whether the URL has no condition that `filterInUrl` had to leave out. */
export function isReadable() {
  const { kinds, since, until } = filterInUrl();
  const read = { kind: kinds, since, from: since, until, to: until };
  return Object.entries(read).every(([name, value]) => value || !param(name));
}

export function Filters({ span }) {
  const set = (name) => (value) => go({ [name]: value }, { replace: true });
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
      <${LabelFilter} span=${span} names=${["speaker", "role"]} label="Speaker or role" />
      <${LabelFilter} span=${span} names=${["session"]} label="Session" />
      <${LabelFilter} span=${span} names=${["tag"]} label="Tag" />
      <${DateFilter} name="since" /><${DateFilter} name="until" />
      <label>
        <input
          type="checkbox"
          checked=${param("valid") === "now"}
          onChange=${(event) => set("valid")(event.target.checked && "now")}
        />
        True now
      </label>
      ${param("entity") && html`<${Mentioning} id=${param("entity")} />`}
      ${isFiltered() && html`<${Link} to=${cleared}>Clear filters<//>`}
      <${OtherZone} />
    </div>
  `;
}

function Mentioning({ id }) {
  const { data } = useQuery(ENTITY, { id }, { types: ["ENTITY"] });
  return html`<span class="chip">Mentions <bdi>${data?.node?.name ?? "an entity"}</bdi></span>`;
}
