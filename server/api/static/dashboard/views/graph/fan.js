// The middle of the map: one entity, with a row for each thing that is said of it.
import { CENTRE, lettered, NAME, VERB } from "./lettering.js";
import { otherEnd } from "./links.js";

const TWO_SIDES_FROM = 600;
const ROW = { least: NAME.height + 3, roomy: 32, most: 46 };
const SPREAD = { least: 20, most: 70 };
/** The line that shows before and after a verb. */
const [LEAD, ARROW] = [6, 16];

/**
 * Places the centre, and as many of its links as there are rows for. Says whether room is left.
 * @param {import("./placing.js").Plan} plan
 * @param {string} centre
 * @param {import("./links.js").Link[]} links
 */
export function placeFan(plan, centre, links) {
  const { width, height } = plan.space;
  const sides = width < TWO_SIDES_FROM ? [1] : [1, -1];
  const isNarrow = sides.length === 1;
  const rows = varied(links)
    .slice(0, sides.length * Math.floor(height / ROW.least))
    .map((link) => ({ link, verb: lettered(link.verb, VERB, width * 0.29) }))
    // Like goes with like, and a new home takes the old one's row.
    .sort(
      ({ link: a }, { link: b }) => Number(!a.verb) - Number(!b.verb) || compare(a.verb, b.verb),
    );

  const name = lettered(plan.nameOf(centre), CENTRE, rows.length ? width * 0.26 : width);
  const hub = { ...name, x: isNarrow && rows.length ? (name.w - width) / 2 : 0, y: 0 };
  plan.addNode(centre, hub);

  const perSide = Math.ceil(rows.length / sides.length);
  const step = Math.min(height / perSide, ROW.most);
  sides.forEach((side, index) => {
    const column = rows.slice(index * perSide, (index + 1) * perSide);
    const run = LEAD + Math.max(...column.map(({ verb }) => verb.w)) + ARROW;
    const spare = width / 2 - hub.x - hub.w / 2 - run - NAME.widest;
    const start = hub.x + side * (hub.w / 2 + Math.min(Math.max(spare, SPREAD.least), SPREAD.most));
    column.forEach(({ link, verb }, row) => {
      const id = otherEnd(link, centre);
      const bend = { x: start, y: (row - (column.length - 1) / 2) * step };
      const end = start + side * run;
      const text = lettered(plan.nameOf(id), NAME, width / 2 - side * end);
      plan.addNode(id, { ...text, x: end + (side * text.w) / 2, y: bend.y });
      const label = { ...verb, x: end - side * (ARROW + verb.w / 2), y: bend.y };
      plan.addEdge(link, link.verb ? label : undefined, bend);
    });
  });
  return step >= ROW.roomy;
}

/**
 * One of each kind of statement before a second of any, so that an allergy outlasts a fourth liking.
 * @param {import("./links.js").Link[]} links
 */
function varied(links) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return links
    .map((link) => {
      const turn = counts.get(link.verb) ?? 0;
      counts.set(link.verb, turn + 1);
      return { link, turn: link.verb ? turn : links.length };
    })
    .sort((a, b) => a.turn - b.turn)
    .map(({ link }) => link);
}

const { compare } = new Intl.Collator();
