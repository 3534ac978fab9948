// Where things go on the map. A layout by forces needs more room than a screen has, and shrinking
// it makes the text too small. This places the most telling things first, until no room is left.
import { placeFan } from "./fan.js";
import { lettered, NAME, VERB } from "./lettering.js";
import { linksAt, linksOf, otherEnd } from "./links.js";
import { between, boundsOf, overlap, Space } from "./space.js";

/**
 * @typedef {import("./links.js").Link} Link
 * @typedef {import("./load.js").Graph} Graph
 * @typedef {import("./space.js").Point} Point
 * @typedef {import("./space.js").Box & { label: string }} Text
 */

const GRID = 12;
const MOST_TRIED = 80;
const LONGEST_LINE = 300;
const GAP = { joined: 12, apart: 26, aroundVerb: 12 };

export class Plan {
  /** @type {Map<string, Text>} the centre first */
  nodes = new Map();
  /** @type {Map<string, { link: Link, verb?: Text, bend?: Point }>} */
  edges = new Map();

  /** @param {Graph} graph @param {Space} space */
  constructor(graph, space) {
    this.entities = new Map(graph.entities.map((entity) => [entity.id, entity]));
    this.space = space;
  }

  /** @param {string} id */
  nameOf(id) {
    return this.entities.get(id)?.name ?? "";
  }

  /** @param {string} id @param {Text} box */
  addNode(id, box) {
    this.nodes.set(id, box);
    this.space.boxes.push(box);
  }

  /** @param {Link} link @param {Text} [verb] @param {Point} [bend] */
  addEdge(link, verb, bend) {
    const [from, to] = [this.nodes.get(link.source), this.nodes.get(link.target)];
    if (!from || !to) return;
    this.edges.set(link.id, { link, verb, bend });
    this.space.lines.push([from, bend ?? to], [bend ?? to, to]);
    if (verb) this.space.boxes.push(verb);
  }
}

/**
 * The map is about the graph's main entity, unless that leaves no room for the neighbours of the
 * one that was last asked for.
 * @param {Graph} graph
 * @param {number} width
 * @param {number} height
 */
export function planMap(graph, width, height) {
  const { main, focus } = graph;
  const links = linksOf(graph.relations);
  const plan = planAround(main, graph, links, new Space(width, height));
  if (!focus || focus === main) return plan;
  const isShown =
    plan.nodes.has(focus) && linksAt(links, focus).every(({ id }) => plan.edges.has(id));
  return isShown ? plan : planAround(focus, graph, links, new Space(width, height));
}

/** @param {string} centre @param {Graph} graph @param {Link[]} links @param {Space} space */
function planAround(centre, graph, links, space) {
  const plan = new Plan(graph, space);
  const isRoomy = placeFan(plan, centre, linksAt(links, centre));
  const grid = gridOver(space);
  const fan = boundsOf([...plan.nodes.values()]);
  // A neighbour of the centre that got no row would seem unrelated to it anywhere else.
  const tried = new Set([centre, ...linksAt(links, centre).map((link) => otherEnd(link, centre))]);
  // A full map takes only statements.
  const wanted = isRoomy ? links : links.filter(({ verb }) => verb);
  const others = [
    ...wanted.map(({ source }) => source),
    // Nothing says that the others were known at an earlier time.
    ...(isRoomy && !graph.isPast ? plan.entities.keys() : []),
  ];
  // A map about an entity that was asked for has only what is joined to it.
  const starts = centre === graph.main ? others : [];

  /** @param {Link} link */
  const leadsOn = ({ source, target }) =>
    (plan.nodes.has(source) && !tried.has(target)) ||
    (plan.nodes.has(target) && !tried.has(source));
  while (tried.size < MOST_TRIED) {
    const link = linksAt(links, graph.focus ?? centre).find(leadsOn) ?? wanted.find(leadsOn);
    const id = link
      ? [link.source, link.target].find((end) => !tried.has(end))
      : starts.find((each) => !tried.has(each));
    if (!id) break;
    tried.add(id);
    if (link) placeBeside(plan, id, link, grid, links);
    else placeApart(plan, id, grid, fan);
    for (const each of linksAt(links, id)) join(plan, each, grid);
  }
  for (const link of links) join(plan, link, grid);
  return plan;
}

/** @param {Plan} plan @param {string} id @param {Link} link @param {Point[]} grid @param {Link[]} links */
function placeBeside(plan, id, link, grid, links) {
  const { space } = plan;
  const anchor = plan.nodes.get(otherEnd(link, id));
  if (!anchor) return;
  const [name, verb] = [lettered(plan.nameOf(id), NAME), lettered(link.verb, VERB)];
  const related = linksAt(links, id)
    .filter((each) => each.verb || each === link)
    .flatMap((each) => plan.nodes.get(otherEnd(each, id)) ?? []);
  const points = nearest(grid, boundsOf(related), LONGEST_LINE);
  const uncrossed = points.filter((point) => !space.cuts([anchor, point]));
  for (const point of new Set([...uncrossed, ...points])) {
    const box = { ...name, ...point };
    if (overlap(box, anchor, GAP.apart) || !space.isFree(box, GAP.joined)) continue;
    const label = link.verb ? { ...verb, ...between(anchor, box) } : undefined;
    const isCramped =
      label &&
      (!space.isFree(label, 2) || [box, anchor].some((end) => overlap(label, end, GAP.aroundVerb)));
    if (isCramped || !space.isClear(anchor, box)) continue;
    plan.addNode(id, box);
    return plan.addEdge(link, label);
  }
}

/** @param {Plan} plan @param {string} id @param {Point[]} grid @param {import("./space.js").Box} fan */
function placeApart(plan, id, grid, fan) {
  const name = lettered(plan.nameOf(id), NAME);
  const box = grid
    .map((point) => ({ ...name, ...point }))
    .find((each) => !overlap(each, fan, GAP.apart) && plan.space.isFree(each, GAP.apart));
  if (box) plan.addNode(id, box);
}

/**
 * Adds a line between two entities that are already placed. A statement goes round what is in its
 * way, if it can, and a mention is then left out.
 * @param {Plan} plan
 * @param {Link} link
 * @param {Point[]} grid
 */
function join(plan, link, grid) {
  const { space } = plan;
  const [from, to] = [plan.nodes.get(link.source), plan.nodes.get(link.target)];
  if (!from || !to || plan.edges.has(link.id)) return;
  if (!link.verb) return space.isClear(from, to) ? plan.addEdge(link) : undefined;
  const direct = { ...lettered(link.verb, VERB), ...between(from, to) };
  if (space.isClear(from, to) && space.holds(direct, 2)) return plan.addEdge(link, direct);
  const bend = nearest(grid, direct, LONGEST_LINE)
    .map((point) => ({ ...direct, ...point }))
    .find(
      (at) => space.isFree(at, GAP.aroundVerb) && space.isClear(from, at) && space.isClear(at, to),
    );
  plan.addEdge(link, bend ?? (space.holds(direct, 2) ? direct : undefined), bend);
}

/** @param {Space} space @returns {Point[]} in reading order */
function gridOver({ width, height }) {
  const points = [];
  for (let y = -height / 2; y < height / 2; y += GRID) {
    for (let x = -width / 2; x < width / 2; x += GRID) points.push({ x, y });
  }
  return points;
}

/** @param {Point[]} points @param {Point} to @param {number} within */
function nearest(points, to, within) {
  return points
    .map((point) => ({ point, distance: Math.hypot(point.x - to.x, point.y - to.y) }))
    .filter(({ distance }) => distance <= within)
    .sort((a, b) => a.distance - b.distance)
    .map(({ point }) => point);
}
