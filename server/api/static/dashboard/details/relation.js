// The details of a relation.
import { mayChange } from "../api/viewer.js";
import { hasEnded, isStated, path, statement, validity } from "../format.js";
import { MemoryList, ROW_FIELDS } from "../parts/memory.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES } from "../parts/pages.js";
import { html } from "../vendor/preact.js";
import {
  correctRelation,
  endRelation,
  forgetRelation,
  restateRelation,
} from "../views/relations/dialogs.js";
import { PagedSection } from "./paged.js";
import { EntitySection, Properties, STATEMENT_FIELDS } from "./sections.js";

export const RELATION_FIELDS = `${STATEMENT_FIELDS} quote`;

const SOURCES = `query Sources($id: ID!, ${PAGE_VARIABLES}) {
  node(id: $id) { ... on Relation {
    list: sourcesConnection(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { ${ROW_FIELDS} } }
  } }
}`;

/** @typedef {import("../views/graph/load.js").Relation & { scope: string[], validFrom: string | null, validTo: string | null }} Relation */

/** @param {{ record: Relation & { quote: string | null } }} props */
export function RelationDetail({ record: relation }) {
  const { id, quote } = relation;
  const properties = {
    [hasEnded(relation) ? "Was true" : "True"]: validity(relation),
    Scope: path(relation.scope),
    Id: html`<code>${id}</code>`,
  };
  /** @param {unknown[]} memories */
  const rows = (memories) => html`<${MemoryList} label="Sources" memories=${memories} />`;
  return html`
    <p class="lead text">${statement(relation)}</p>
    ${quote && html`<blockquote class="text" dir="auto">${quote}</blockquote>`}
    <${RelationActions} relation=${relation} />
    <${Properties} values=${properties} />
    <${EntitySection} entities=${[relation.subject, relation.object].filter(Boolean)} />
    <${PagedSection} title="Sources" query=${SOURCES} variables=${{ id }} size=${10} show=${rows}
      whenEmpty="It was stated directly, and rests on no memory." />
  `;
}

/** @param {{ relation: Relation }} props */
export function RelationActions({ relation }) {
  if (!mayChange(relation.scope)) return null;
  const canChange = isStated(relation);
  return html`
    <div class="toolbar" role="group" aria-label=${statement(relation)}>
      ${canChange && !hasEnded(relation) && html`<button onClick=${() => endRelation(relation)}>End</button>`}
      ${canChange && hasEnded(relation) && html`<button onClick=${() => restateRelation(relation)}>True again</button>`}
      ${canChange && html`<button onClick=${() => correctRelation(relation)}>Correct</button>`}
      <button onClick=${() => forgetRelation(relation)}>Forget</button>
    </div>
  `;
}
