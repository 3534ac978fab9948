import { CENTRE, NAME, VERB, fontFamily } from "./lettering.js";

/** Cytoscape's styles, in the page's current colours. */
export function styleSheet() {
  const page = getComputedStyle(document.body);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  const tinted = (name) => ({ "background-color": colour(name), "border-color": colour(name) });
  const font = ({ size, weight }) => ({ "font-size": size, "font-weight": weight });
  const rules = {
    "node, edge": {
      label: "data(label)",
      "font-family": fontFamily().replaceAll('"', ""),
      "overlay-opacity": 0,
    },
    node: {
      shape: "round-rectangle",
      width: "data(w)",
      height: "data(h)",
      ...tinted("hue-1"),
      "background-opacity": 0.16,
      "border-width": 1,
      "border-opacity": 0.6,
      color: colour("text"),
      ...font(NAME),
      "text-valign": "center",
    },
    'node[type != ""]': tinted("hue-2"),
    'node[type = "person"]': tinted("hue-0"),
    "node.centre": font(CENTRE),
    "node.chosen": { "border-width": 3, "border-opacity": 1, "border-color": colour("accent") },
    edge: {
      width: 1,
      "curve-style": "straight",
      "line-color": colour("muted"),
      "line-opacity": 0.35,
    },
    "edge.bent": {
      "curve-style": "round-segments",
      "edge-distances": "node-position",
      "segment-weights": "data(along)",
      "segment-distances": "data(across)",
      "segment-radii": 12,
    },
    "edge.stated": {
      "line-opacity": 0.7,
      "target-arrow-shape": "triangle",
      "target-arrow-color": colour("muted"),
      "arrow-scale": 0.8,
      color: colour("muted"),
      ...font(VERB),
      "text-margin-x": "data(labelX)",
      "text-margin-y": "data(labelY)",
      "text-events": "yes",
      "text-background-color": colour("surface"),
      "text-background-opacity": 1,
      "text-background-padding": VERB.padding,
    },
    "edge.chosen": {
      width: 3,
      "line-color": colour("accent"),
      "target-arrow-color": colour("accent"),
    },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
