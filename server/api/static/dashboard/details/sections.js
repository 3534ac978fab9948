// What the detail panes are made of. Each part is left out when it has nothing to show.
import { hasEnded, isStated, statement, validity } from "../format.js";
import { showJson } from "../json.js";
import { MemoryList, RecordLink } from "../parts/memory.js";
import { Link } from "../route.js";
import { html } from "../vendor/preact.js";

export const STATEMENT_FIELDS =
  "id scope predicate validFrom validTo subject { id name } object { id name }";

export function Section({ title, items, children }) {
  return (
    items.length > 0 &&
    html`<section>
      <h3>${title}</h3>
      ${children}
    </section>`
  );
}

export function Properties({ values }) {
  const given = Object.entries(values).filter(([, value]) => value);
  return html`<dl class="properties">
    ${given.map(
      ([name, value]) =>
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

export function Metadata({ metadata }) {
  return html`<${Section} title="Metadata" items=${Object.keys(metadata)}>
    <pre>${showJson(metadata)}</pre>
  <//>`;
}

export function MemorySection({ title, memories }) {
  return html`<${Section} title=${title} items=${memories}
    ><${MemoryList} label=${title} memories=${memories}
  /><//>`;
}

export function EntitySection({ entities }) {
  return html`<${Section} title="Entities" items=${entities}
    ><${EntityChips} entities=${entities}
  /><//>`;
}

export function EntityChips({ entities }) {
  return html`
    <div class="chips">
      ${entities.map(({ id, name }) => html`<${Link} key=${id} class="chip" dir="auto" to=${{ open: id }}>${name}<//>`)}
    </div>
  `;
}

export function RelationList({ relations, Actions }) {
  const statedFirst = relations.toSorted((a, b) => isStated(b) - isStated(a));
  return html`
    <ul class="rows" aria-label="Relations">
      ${statedFirst.map(
        (relation) => html`
          <li key=${relation.id}>
            <${RecordLink} id=${relation.id}>
              <p class=${`text ${hasEnded(relation) ? "muted" : ""}`}>${statement(relation)}</p>
              <div class="byline">${validity(relation)}</div>
            <//>
            ${Actions && html`<${Actions} relation=${relation} />`}
          </li>
        `,
      )}
    </ul>
  `;
}
