// Which parts of the map are taken. Lengths are in screen pixels.

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { w: number, h: number }} Box its point is its centre
 * @typedef {[Point, Point]} Line
 */

export class Space {
  /** @type {Box[]} */
  boxes = [];
  /** @type {Line[]} */
  lines = [];

  /** @param {number} width @param {number} height */
  constructor(width, height) {
    this.width = width;
    this.height = height;
  }

  /** Whether a box is on the map, and this far from other boxes. @param {Box} box */
  holds(box, gap = 0) {
    const isInside =
      Math.abs(box.x) + box.w / 2 <= this.width / 2 &&
      Math.abs(box.y) + box.h / 2 <= this.height / 2;
    return isInside && !this.boxes.some((other) => overlap(box, other, gap));
  }

  /** Whether it also keeps off every line, which would seem to end at it. @param {Box} box */
  isFree(box, gap = 0) {
    const padded = { ...box, w: box.w + 2 * gap, h: box.h + 2 * gap };
    return this.holds(box, gap) && !this.lines.some((line) => crosses(line, padded));
  }

  /** Whether a line between two boxes passes through no other. @param {Box} from @param {Box} to */
  isClear(from, to) {
    return !this.boxes.some((box) => box !== from && box !== to && crosses([from, to], box));
  }

  /** Whether a line would cut across another. @param {Line} line */
  cuts(line) {
    return this.lines.some((other) => separates(line, other) && separates(other, line));
  }
}

/** Whether the ends of the second lie on either side of the first. @param {Line} line @param {Line} other */
function separates([from, to], [a, b]) {
  /** @param {Point} point */
  const side = ({ x, y }) => (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
  return side(a) * side(b) < 0;
}

/** @param {Box} a @param {Box} b @param {number} gap */
export const overlap = (a, b, gap) =>
  Math.abs(a.x - b.x) < (a.w + b.w) / 2 + gap && Math.abs(a.y - b.y) < (a.h + b.h) / 2 + gap;

/** @param {Line} line @param {Box} box */
function crosses([from, to], box) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const span = { x: from.x + dx / 2, y: from.y + dy / 2, w: Math.abs(dx), h: Math.abs(dy) };
  const across = Math.abs(dx * (box.y - from.y) - dy * (box.x - from.x));
  return overlap(span, box, 1) && across < (span.w * (box.h + 2) + span.h * (box.w + 2)) / 2;
}

/** The middle of the part of a line that the boxes at its ends leave in view. @param {Box} a @param {Box} b */
export function between(a, b) {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  /** @param {Box} box */
  const hidden = ({ w, h }) => Math.min(w / Math.abs(dx), h / Math.abs(dy)) / 2;
  const share = (1 + hidden(a) - hidden(b)) / 2;
  return { x: a.x + share * dx, y: a.y + share * dy };
}

/** The least box that holds these. @param {Box[]} boxes @returns {Box} */
export function boundsOf(boxes) {
  const xs = boxes.flatMap(({ x, w }) => [x - w / 2, x + w / 2]);
  const ys = boxes.flatMap(({ y, h }) => [y - h / 2, y + h / 2]);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [w, h] = [Math.max(...xs) - left, Math.max(...ys) - top];
  return { x: left + w / 2, y: top + h / 2, w, h };
}
