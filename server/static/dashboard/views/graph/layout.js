// Where the nodes go.
const GOLDEN_ANGLE = 2.4;
const STEP = 60;
const SEPARATION_ROUNDS = 20;

/** Moves all nodes to balanced places, starting new ones beside their neighbours. Returns the starts. */
export function arrange(cy, newNodes) {
  const nodes = cy.nodes();
  const settled = nodes.difference(cy.collection(newNodes));
  newNodes.forEach((node, index) => {
    const { x, y } = node.neighborhood().intersection(settled).first().position() ?? { x: 0, y: 0 };
    const angle = (settled.length + index) * GOLDEN_ANGLE;
    node.position({ x: x + STEP * Math.cos(angle), y: y + STEP * Math.sin(angle) });
  });
  const starts = nodes.map((node) => ({ ...node.position() }));

  // Forces make a round shape, while labels and screens are wide.
  const stretch = Math.min(Math.max(cy.width() / cy.height(), 1), 1.5);
  const widen = (factor) =>
    nodes.positions((node) => ({ x: node.position("x") * factor, y: node.position("y") }));
  widen(1 / stretch);
  cy.layout({
    name: "fcose",
    quality: "proof",
    randomize: newNodes.length > settled.length,
    animate: false,
    fit: false,
    idealEdgeLength: 80,
    nodeRepulsion: 20_000,
    initialEnergyOnIncremental: 0.8,
    numIter: 1000,
    tilingPaddingHorizontal: 60,
    tilingPaddingVertical: 30,
  }).run();
  turnLengthways(nodes, cy.width() >= cy.height());
  widen(stretch);

  for (const node of nodes) {
    const pull = node
      .neighborhood("node")
      .reduce((sum, other) => sum + other.position("y") - node.position("y"), 0);
    node.toggleClass("label-above", pull > 0);
  }
  separate(nodes);
  return starts;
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
  const isRound = Math.hypot(along, across) <= 0.15 * mean(({ x, y }) => x * x + y * y);
  if (isRound) return;
  const angle = (isLandscape ? Math.atan2(across, along) : Math.atan2(-across, -along)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  nodes.positions((node) => {
    const { x, y } = node.position();
    return { x: x * cos + y * sin, y: y * cos - x * sin };
  });
}
