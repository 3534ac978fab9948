import { between } from "./space.js";

/** Cytoscape's elements by id, nodes first. */
export function elementsOf({ entities, nodes, edges }) {
  const elements = new Map();
  for (const [id, { x, y, label, w, h }] of nodes) {
    const data = { id, label, w, h, type: entities.get(id)?.type ?? "" };
    elements.set(id, { data, position: { x, y }, classes: elements.size ? [] : ["centre"] });
  }
  for (const [id, { link, verb, bend }] of edges) {
    const { source, target } = link;
    const [from, to] = [nodes.get(source), nodes.get(target)];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    // Cytoscape sets a label at the bend, which it takes as along and across the direct line.
    const isBent = bend && Math.abs((bend.y - from.y) * dx - (bend.x - from.x) * dy) > 1;
    const { x, y } = isBent ? bend : between(from, to);
    const data = {
      id,
      source,
      target,
      label: verb?.label ?? "",
      along: ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy),
      across: ((y - from.y) * dx - (x - from.x) * dy) / Math.hypot(dx, dy),
      labelX: verb ? verb.x - x : 0,
      labelY: verb ? verb.y - y : 0,
    };
    const classes = [link.verb && "stated", isBent && "bent"].filter(Boolean);
    elements.set(id, { data, classes });
  }
  return elements;
}
