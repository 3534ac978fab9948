// A context's lines under their headings, each with the way to its source.
import { capitalized, path } from "../../format.js";
import { Link, param, toView } from "../../route.js";
import { html } from "../../vendor/preact.js";

/**
 * @typedef {{ section: string, text: string, sourceId: string | null }} Line
 * @typedef {{ __typename: string, id: string, scope: string[], kind?: string }} Source
 */

/** @param {{ built: { lines: Line[], sources: Map<string, Source> }, scope: string[] }} props */
export function Sections({ built: { lines, sources }, scope }) {
  const headings = [...new Set(lines.map(({ section }) => section))];
  return headings.map(
    (heading) => html`
      <h3 key=${`heading ${heading}`}>${heading}</h3>
      <ul key=${heading} class="rows" aria-label=${heading}>
        ${lines
          .filter(({ section }) => section === heading)
          .map(
            ({ text, sourceId }) =>
              html`<${Row} key=${sourceId + text} text=${text} source=${sources.get(sourceId ?? "")} scope=${scope} />`,
          )}
      </ul>
    `,
  );
}

/** @param {{ text: string, source?: Source, scope: string[] }} props */
function Row({ text, source, scope }) {
  const [, label = "", rest = text] = /^- (\[.*?\])(.*)$/s.exec(text) ?? [];
  const isMarked = /^\[[\d-]+, /.test(label);
  const line = html`<p class="text"><span class=${isMarked ? "marked" : "muted"}>${label}</span><bdi>${rest}</bdi></p>`;
  if (!source) return html`<li><div class="row">${line}</div></li>`;
  const isAbove = source.scope.length < scope.length;
  return html`
    <li>
      <${Link} class="row" to=${placeOf(source)} aria-current=${param("open") === source.id}>
        ${line}
        <span class="source">
          ${capitalized(source.kind ?? source.__typename)}
          ${isAbove && html` in <bdi>${path(source.scope)}</bdi>`}
        </span>
      <//>
    </li>
  `;
}

/** @param {Source} source */
function placeOf({ __typename, id, scope }) {
  if (__typename === "Episode") return toView("timeline", { scope, episode: id });
  return __typename === "Reminder" ? toView("mind", { scope }) : { open: id };
}
