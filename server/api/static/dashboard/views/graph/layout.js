// Where the nodes go.
const GOLDEN_ANGLE = 2.4;
const STEP = 110;
const SEPARATION_ROUNDS = 20;
const ISLAND_GAP = 30;

/** Moves all nodes to balanced places, starting new ones beside their neighbours. Returns the starts. */
export function arrange(cy, newNodes) {
  const nodes = cy.nodes();
  const placed = nodes.difference(cy.collection(newNodes));
  const isMostlyNew = newNodes.length > placed.length;
  for (const node of newNodes) {
    node.position(freePlace(node, placed));
    placed.merge(node);
  }
  const starts = nodes.map((node) => ({ ...node.position() }));

  // Forces make a round shape, while labels and screens are wide.
  const stretch = Math.min(Math.max(cy.width() / cy.height(), 1), 1.5);
  const widen = (factor) =>
    nodes.positions((node) => ({ x: node.position("x") * factor, y: node.position("y") }));
  widen(1 / stretch);
  cy.layout({
    name: "fcose",
    quality: "proof",
    randomize: isMostlyNew,
    animate: false,
    fit: false,
    idealEdgeLength: 80,
    nodeRepulsion: 20_000,
    initialEnergyOnIncremental: 0.8,
    numIter: 1000,
  }).run();
  const islands = cy
    .elements()
    .components()
    .sort((a, b) => b.length - a.length);
  turnLengthways(islands[0].nodes(), cy.width() >= cy.height());
  widen(stretch);

  for (const node of nodes) {
    const pull = node
      .neighborhood("node")
      .reduce((sum, other) => sum + other.position("y") - node.position("y"), 0);
    node.toggleClass("label-above", pull > 0);
  }
  for (const island of islands) separate(island.nodes());
  pack(islands, cy.width() / cy.height());
  return starts;
}

/** In the widest gap between the edges of a neighbour, since forces seldom carry it across one. */
function freePlace(node, placed) {
  const anchor = node.neighborhood().intersection(placed).first();
  const { x, y } = anchor.position() ?? { x: 0, y: 0 };
  const taken = anchor
    .neighborhood()
    .intersection(placed)
    .map((other) => Math.atan2(other.position("y") - y, other.position("x") - x))
    .sort((a, b) => a - b);
  const gaps = taken.map((from, index) => (taken[index + 1] ?? taken[0] + 2 * Math.PI) - from);
  const widest = gaps.indexOf(Math.max(...gaps));
  const angle = taken.length ? taken[widest] + gaps[widest] / 2 : placed.length * GOLDEN_ANGLE;
  return { x: x + STEP * Math.cos(angle), y: y + STEP * Math.sin(angle) };
}

/** Sets unconnected parts in rows, for forces only drive them apart. */
function pack(islands, aspect) {
  if (islands.length < 2) return;
  const boxes = islands.map((island) => island.nodes().boundingBox());
  const area = boxes.reduce((sum, { w, h }) => sum + (w + ISLAND_GAP) * (h + ISLAND_GAP), 0);
  const rowWidth = Math.max(1.3 * Math.sqrt(area * aspect), boxes[0].w);
  let [x, y, rowHeight] = [0, 0, 0];
  boxes.forEach(({ x1, y1, w, h }, index) => {
    if (x && x + w > rowWidth) [x, y, rowHeight] = [0, y + rowHeight + ISLAND_GAP, 0];
    islands[index].nodes().shift({ x: x - x1, y: y - y1 });
    x += w + ISLAND_GAP;
    rowHeight = Math.max(rowHeight, h);
  });
}

/** Pushes apart the nodes whose labels overlap. */
function separate(nodes) {
  const boxes = nodes.map((node) => {
    const { x1, y1, w, h } = node.boundingBox();
    return { x: x1 + w / 2, y: y1 + h / 2, w, h, moved: { x: 0, y: 0 } };
  });
  const pairs = boxes.flatMap((a, index) => boxes.slice(0, index).map((b) => [a, b]));
  for (let round = 0; round < SEPARATION_ROUNDS; round++) {
    for (const [a, b] of pairs) {
      const x = (a.w + b.w) / 2 - Math.abs(a.x - b.x);
      const y = (a.h + b.h) / 2 - Math.abs(a.y - b.y);
      if (x <= 0 || y <= 0) continue;
      const axis = x < y ? "x" : "y";
      const push = (a[axis] < b[axis] ? -1 : 1) * (Math.min(x, y) / 2 + 1);
      a[axis] += push;
      a.moved[axis] += push;
      b[axis] -= push;
      b.moved[axis] -= push;
    }
  }
  nodes.forEach((node, index) => void node.shift(boxes[index].moved));
}

/** Lays a long shape along the canvas's longer side, by the smallest turn. */
function turnLengthways(nodes, isLandscape) {
  const mean = (measure) =>
    nodes.reduce((sum, node) => sum + measure(node.position()), 0) / nodes.length;
  const centre = { x: mean(({ x }) => x), y: mean(({ y }) => y) };
  nodes.shift({ x: -centre.x, y: -centre.y });
  const [along, across] = [mean(({ x, y }) => x * x - y * y), mean(({ x, y }) => 2 * x * y)];
  const isRound = Math.hypot(along, across) <= 0.08 * mean(({ x, y }) => x * x + y * y);
  if (isRound) return;
  const angle = (isLandscape ? Math.atan2(across, along) : Math.atan2(-across, -along)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  nodes.positions((node) => {
    const { x, y } = node.position();
    return { x: x * cos + y * sin, y: y * cos - x * sin };
  });
}
