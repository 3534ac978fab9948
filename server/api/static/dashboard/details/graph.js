// The details of an entity, and of a relation.
import { counted, isStated, path, statement, validity } from "../format.js";
import { ROW_FIELDS } from "../parts/memory.js";
import { Link, toView } from "../route.js";
import { html } from "../vendor/preact.js";
import {
  EntitySection,
  MemorySection,
  Metadata,
  Properties,
  RelationSection,
  STATEMENT_FIELDS,
} from "./sections.js";

export const ENTITY_FIELDS = `
  id scope name type aliases metadata mentionCount
  relations(first: 100) { nodes { ${STATEMENT_FIELDS} } }
  memories(first: 10) { nodes { ${ROW_FIELDS} } }`;
export const RELATION_FIELDS = `${STATEMENT_FIELDS} scope weight sources { ${ROW_FIELDS} }`;

export function EntityDetail({ record: entity }) {
  const { id, scope } = entity;
  const companions = entity.relations.nodes
    .filter((relation) => !isStated(relation))
    .map(({ subject, object }) => (subject?.id === id ? object : subject))
    .filter(Boolean);
  const mentions = counted(entity.mentionCount, "memory", "memories");
  const properties = {
    Type: entity.type,
    Aliases: entity.aliases.join(", "),
    Scope: path(scope),
    "Mentioned in": html`<${Link} to=${toView(null, { scope, entity: id })}>${mentions}<//>`,
    Graph: html`<${Link} to=${toView("graph", { scope, expand: id, open: id })}
      >Show its neighbours<//
    >`,
    Id: html`<code>${id}</code>`,
  };
  return html`
    <p class="lead text" dir="auto">${entity.name}</p>
    <${Properties} values=${properties} />
    <${RelationSection} relations=${entity.relations.nodes.filter(isStated)} />
    <${MemorySection} title="Latest mentions" memories=${entity.memories.nodes} />
    <${EntitySection} title="Mentioned with" entities=${companions} />
    <${Metadata} metadata=${entity.metadata} />
  `;
}

export function RelationDetail({ record: relation }) {
  const properties = {
    True: validity(relation),
    "Rests on": counted(relation.weight, "memory", "memories"),
    Scope: path(relation.scope),
    Id: html`<code>${relation.id}</code>`,
  };
  return html`
    <p class="lead text">${statement(relation)}</p>
    <${Properties} values=${properties} />
    <${EntitySection} entities=${[relation.subject, relation.object].filter(Boolean)} />
    <${MemorySection} title="Sources" memories=${relation.sources} />
  `;
}
