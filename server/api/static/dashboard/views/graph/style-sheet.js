/** Cytoscape's styles, in the page's current colours. */
export function styleSheet() {
  const page = getComputedStyle(document.body);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  const rules = {
    "node, edge": {
      label: "data(label)",
      "font-family": page.fontFamily.replaceAll('"', ""),
      "overlay-opacity": 0,
    },
    node: {
      width: "data(size)",
      height: "data(size)",
      "background-color": colour("hue-1"),
      "border-width": 2,
      "border-color": colour("surface"),
      color: colour("text"),
      "font-size": 14,
      "font-weight": 500,
      "text-valign": "bottom",
      "text-margin-y": 3,
      "text-outline-width": 2,
      "text-outline-color": colour("surface"),
    },
    'node[type != ""]': { "background-color": colour("hue-2") },
    'node[type = "person"]': { "background-color": colour("hue-0") },
    "node.label-above": { "text-valign": "top", "text-margin-y": -3 },
    "node.idle": { opacity: 0.25 },
    "node.chosen": { "outline-width": 3, "outline-color": colour("accent") },
    edge: {
      width: 1,
      "curve-style": "bezier",
      "line-color": colour("muted"),
      "line-opacity": 0.35,
    },
    'edge[label != ""]': {
      width: 1.5,
      "line-opacity": 0.8,
      "target-arrow-shape": "triangle",
      "target-arrow-color": colour("muted"),
      "arrow-scale": 0.8,
      color: colour("muted"),
      "font-size": 12,
      "text-rotation": "autorotate",
      "text-background-color": colour("surface"),
      "text-background-opacity": 1,
      "text-background-padding": 2,
    },
    "edge.chosen": {
      width: 3,
      "line-color": colour("accent"),
      "target-arrow-color": colour("accent"),
    },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
