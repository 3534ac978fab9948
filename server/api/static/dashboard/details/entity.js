// The details of an entity. Its relations are those at the time that the graph's slider is on.
import { mayChange } from "../api/viewer.js";
import { counted, moment, path } from "../format.js";
import { MemoryList, ROW_FIELDS } from "../parts/memory.js";
import { PAGE_ARGUMENTS, PAGE_INFO, PAGE_VARIABLES } from "../parts/pages.js";
import { Link, param, toView } from "../route.js";
import { html } from "../vendor/preact.js";
import { forgetEntity } from "../views/graph/forget.js";
import { mergeEntity } from "../views/graph/merge.js";
import { renameEntity } from "../views/graph/rename.js";
import { addRelation } from "../views/relations/dialogs.js";
import { PagedSection } from "./paged.js";
import { RelationActions } from "./relation.js";
import { EntityChips, Metadata, Properties, RelationList, STATEMENT_FIELDS } from "./sections.js";

export const ENTITY_FIELDS = "id revision scope name type aliases metadata mentionCount";

const STATED = `query Stated($id: ID!, $validAt: DateTime, ${PAGE_VARIABLES}) {
  node(id: $id) { ... on Entity {
    list: relations(validAt: $validAt, excludePredicates: ["mentioned_with"], ${PAGE_ARGUMENTS}) {
      totalCount ${PAGE_INFO} nodes { ${STATEMENT_FIELDS} }
    }
  } }
}`;
const COMPANIONS = `query Companions($id: ID!, $validAt: DateTime, ${PAGE_VARIABLES}) {
  node(id: $id) { ... on Entity {
    list: relations(validAt: $validAt, predicates: ["mentioned_with"], ${PAGE_ARGUMENTS}) {
      totalCount ${PAGE_INFO} nodes { subject { id name } object { id name } }
    }
  } }
}`;
const MENTIONS = `query Mentions($id: ID!, ${PAGE_VARIABLES}) {
  node(id: $id) { ... on Entity {
    list: memories(${PAGE_ARGUMENTS}) { totalCount ${PAGE_INFO} nodes { ${ROW_FIELDS} } }
  } }
}`;

/** @typedef {import("../views/graph/load.js").Relation} Relation */

/** @param {{ record: import("../views/graph/rename.js").Entity & { metadata: object } }} props */
export function EntityDetail({ record: entity }) {
  const { id, scope, name } = entity;
  const validAt = param("at");
  const mentions = counted(entity.mentionCount, "memory", "memories");
  const toGraph = toView("graph", { scope, expand: id, open: id, at: validAt });
  const properties = {
    Type: entity.type,
    "Also called": entity.aliases.join(", "),
    Scope: path(scope),
    "Mentioned in": html`<${Link} to=${toView(null, { scope, entity: id })}>${mentions}<//>`,
    Graph: html`<${Link} to=${toGraph}>Show its neighbours<//>`,
    Id: html`<code>${id}</code>`,
  };
  const actions = html`
    <div class="toolbar">
      <button onClick=${() => renameEntity(entity)}>Rename</button>
      <button onClick=${() => mergeEntity(entity)}>Merge</button>
      <button onClick=${() => forgetEntity(entity)}>Forget</button>
    </div>
  `;
  const add = html`<button onClick=${() => addRelation({ scope, subject: { id, name } })}>
    Add a relation
  </button>`;

  /** @param {Relation[]} relations */
  const stated = (relations) =>
    html`<${RelationList} relations=${relations} Actions=${RelationActions} />`;
  /** @param {Relation[]} relations */
  function companions(relations) {
    const others = relations.flatMap(
      ({ subject, object }) => (subject?.id === id ? object : subject) ?? [],
    );
    return html`<${EntityChips} entities=${others} />`;
  }
  /** @param {unknown[]} memories */
  const rows = (memories) => html`<${MemoryList} label="Latest mentions" memories=${memories} />`;

  return html`
    <p class="lead text" dir="auto">${name}</p>
    ${mayChange(scope) && actions}
    <${Properties} values=${properties} />
    ${validAt && html`<${ChosenTime} time=${validAt} />`}
    <${PagedSection} title="Relations" query=${STATED} variables=${{ id, validAt }} size=${10} show=${stated}
      whenEmpty=${validAt ? "None held at that time." : "None holds now."} action=${mayChange(scope) && add} />
    <${PagedSection} title="Mentioned with" query=${COMPANIONS} variables=${{ id, validAt }} size=${20}
      show=${companions} />
    <${PagedSection} title="Latest mentions" query=${MENTIONS} variables=${{ id }} size=${10} show=${rows} />
    <${Metadata} metadata=${entity.metadata} />
  `;
}

/** @param {{ time: string }} props */
function ChosenTime({ time }) {
  const when = Number.isNaN(Date.parse(time)) ? time : moment(time);
  return html`<p class="chosen-time">
    <span>As it was on <b>${when}</b></span><${Link} to=${{ at: null }}>Back to now<//>
  </p>`;
}
