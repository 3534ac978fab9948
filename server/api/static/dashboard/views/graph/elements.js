import { clip, isStated, words } from "../../format.js";

/** Cytoscape's data by id, nodes first. */
export function elementsOf({ entities, relations }) {
  const elements = new Map();
  for (const { id, name, type, mentionCount } of entities) {
    const size = Math.min(12 + 4 * Math.log2(1 + mentionCount), 40);
    elements.set(id, { id, label: clip(name, 28), type: type ?? "", size });
  }
  const drawable = relations.filter(
    ({ subject, object }) => elements.has(subject?.id) && elements.has(object?.id),
  );
  for (const edge of withoutIdleMentions(drawable)) {
    const label = isStated(edge) ? clip(words(edge.predicate), 24) : "";
    elements.set(edge.id, { id: edge.id, source: edge.subject.id, target: edge.object.id, label });
  }
  return elements;
}

/** A mention says nothing new of two entities that statements join within two steps. */
function withoutIdleMentions(relations) {
  const near = new Map();
  const nearTo = ({ id }) => near.get(id) ?? near.set(id, new Set([id])).get(id);
  for (const { subject, object } of relations.filter(isStated)) {
    nearTo(subject).add(object.id);
    nearTo(object).add(subject.id);
  }
  const areJoined = ({ subject, object }) =>
    [...nearTo(subject)].some((id) => nearTo(object).has(id));
  return relations.filter((relation) => isStated(relation) || !areJoined(relation));
}
