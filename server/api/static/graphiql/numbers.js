// JavaScript rounds integers past 2^53, which metadata may hold.

/** @param {unknown} value */
const isRounded = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);

/**
 * A reviver that keeps such a number as it was written, where the browser can.
 * @type {(key: string, value: unknown, context?: { source?: string }) => unknown}
 */
export const keepExact = (_, value, context) =>
  isRounded(value) && context?.source ? Object(JSON).rawJSON(context.source) : value;

/**
 * GraphiQL has parsed the variables already, so such a number is lost by now.
 * @param {unknown} variables
 * @returns {boolean}
 */
export const hasRounded = (variables) =>
  isRounded(variables) ||
  (typeof variables === "object" && Object.values(variables ?? {}).some(hasRounded));

export const ROUNDED =
  "Nothing was sent: GraphiQL would round a long number in Variables. Write it in the query itself.";
