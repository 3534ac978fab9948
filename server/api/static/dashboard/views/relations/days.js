// Between the days of a date input, which are the reader's own, and moments.
import { asLocal } from "../memories/times.js";

/** @param {string | Date} time */
export const dayOf = (time) => asLocal(time).slice(0, 10);

/**
 * Today means now, so that it comes after all that was said today. Another day means its start.
 * @param {string} day
 * @param {Date} now
 * @param {string | null} [earliest] a moment that it is not to precede, if it is of that day
 */
export function momentOf(day, now, earliest) {
  const moment = day === dayOf(now) ? now : new Date(`${day}T00:00`);
  const isEarly = earliest && dayOf(earliest) === day && moment <= new Date(earliest);
  // A relation that ends as it begins was never true.
  return (isEarly ? new Date(Date.parse(earliest) + 1) : moment).toISOString();
}
