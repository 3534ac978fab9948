// Which scopes a read covers.

/** @typedef {{ scope: string[], reach: string }} Span */

/**
 * Whether `scope` is `outer` or lies below it.
 * @param {string[]} scope
 * @param {string[]} outer
 */
export const isWithin = (scope, outer) => outer.every((name, index) => name === scope[index]);

/** @param {string[]} one @param {string[]} other */
export const isSameScope = (one, other) => one.length === other.length && isWithin(one, other);

/**
 * @param {Span} span
 * @param {string[]} other
 */
export function covers({ scope, reach }, other) {
  const [isBelow, isAbove] = [isWithin(other, scope), isWithin(scope, other)];
  if (reach === "EXACT") return isBelow && isAbove;
  return reach === "WITH_DESCENDANTS" ? isBelow : isAbove;
}
