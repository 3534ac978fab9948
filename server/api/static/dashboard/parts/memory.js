// A memory in a list.
import { justChanged } from "../api/feed.js";
import { capitalized, clip, hasEnded, moment } from "../format.js";
import { Link, param } from "../route.js";
import { html } from "../vendor/preact.js";

export const KINDS = ["MESSAGE", "FACT", "PROCEDURE", "DOCUMENT", "SUMMARY", "BLOCK"];
export const BYLINE_FIELDS = "id revision scope kind speaker role tags occurredAt validTo";
export const ROW_FIELDS = `${BYLINE_FIELDS} text`;

export function MemoryList({ memories, scope, label, before }) {
  return html`
    <ul class="rows" aria-label=${label}>
      ${memories.map(
        (memory) => html`
          <li key=${memory.id} class=${justChanged(memory.id) ? "fresh" : ""}>
            ${before?.(memory)}
            <${RecordLink} id=${memory.id}>
              <${Byline} memory=${memory} scope=${scope} />
              <p class=${`text clamped ${hasEnded(memory) ? "muted" : ""}`} dir="auto">
                ${clip(memory.text, 500)}
              </p>
            <//>
          </li>
        `,
      )}
    </ul>
  `;
}

export function RecordLink({ id, children }) {
  return html`<${Link} class="row" to=${{ open: id }} aria-current=${param("open") === id}
    >${children}<//
  >`;
}

/** It names the memory's scope where that is not `scope`. */
export function Byline({ memory, scope = memory.scope, isSuperseded = false }) {
  const author = memory.speaker ?? memory.role;
  const isElsewhere = memory.scope.length !== scope.length;
  return html`
    <div class="byline">
      ${author && html`<bdi class="author">${author}</bdi>`}
      ${(memory.kind !== "MESSAGE" || !author) && html`<${Kind} kind=${memory.kind} />`}
      ${hasEnded(memory) && html`<span class="chip ended">No longer true</span>`}
      ${isSuperseded && !hasEnded(memory) && html`<span class="chip ended">Superseded</span>`}
      ${memory.tags.slice(0, 3).map((tag) => html`<bdi class="chip">${tag}</bdi>`)}
      ${isElsewhere && html`<bdi class="where">${memory.scope.join(" / ") || "root"}</bdi>`}
      <time datetime=${memory.occurredAt}>${moment(memory.occurredAt)}</time>
    </div>
  `;
}

export function Kind({ kind }) {
  return html`<span class=${`chip tinted hue-${KINDS.indexOf(kind)}`}>${capitalized(kind)}</span>`;
}
