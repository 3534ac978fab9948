// The sizes of the map's text. It is never drawn smaller: what does not fit is left out.
import { clip } from "../../format.js";

export const NAME = { size: 13, weight: 500, height: 22, padding: 8, widest: 200 };
export const CENTRE = { size: 15, weight: 600, height: 30, padding: 11, widest: 160 };
export const VERB = { size: 12, weight: 400, height: 16, padding: 2, widest: 120 };

const LONGEST = 60;
const pen = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

export const fontFamily = () => getComputedStyle(document.body).fontFamily;

/**
 * Text on one line, cut to fit, with the size of its box.
 * @param {string} text
 * @param {typeof NAME} kind
 */
export function lettered(text, { size, weight, height, padding, widest }, room = widest) {
  pen.font = `${weight} ${size}px ${fontFamily()}`;
  const line = text.replace(/\s+/g, " ");
  for (let length = Math.min(line.length, LONGEST); ; length--) {
    const label = clip(line, length);
    const w = Math.ceil(pen.measureText(label).width) + 2 * padding;
    if (w <= Math.min(room, widest) || length <= 1) return { label, w, h: height };
  }
}
