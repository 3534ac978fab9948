// Which page of a list is shown.
import { go, param } from "../route.js";
import { stringify } from "../vendor/client.js";
import { useLayoutEffect, useRef, useState } from "../vendor/preact.js";

export const PAGE_VARIABLES = "$first: Int, $after: String, $last: Int, $before: String";
export const PAGE_ARGUMENTS = "first: $first, after: $after, last: $last, before: $before";
export const PAGE_INFO = "pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";

/** @typedef {{ page?: number, after?: string, before?: string }} Place empty for the first page */

/**
 * Goes back to the first page when `inputs` change. One list of a view may keep its page in the URL.
 * @param {unknown} inputs
 * @param {{ size: number, inUrl?: boolean, start?: Place }} options
 */
export function usePages(inputs, { size, inUrl = false, start = {} }) {
  const [kept, keep] = useState(start);
  const stored = inUrl ? placeInUrl() : kept;
  /** @type {(place: Place, options?: { replace: boolean }) => void} */
  const turnTo = (place, options) =>
    inUrl ? go({ page: null, after: null, before: null, ...place }, options) : keep(place);

  // Going back in history changes the list and the page together, and that page is kept.
  const now = { list: stringify([inputs]), place: stringify(stored) };
  const last = useRef(now);
  const isLeftOver =
    Boolean(stored.page) && last.current.list !== now.list && last.current.place === now.place;
  useLayoutEffect(() => {
    if (isLeftOver) turnTo({}, { replace: true });
    else last.current = now;
  });

  const { page = 1, after, before } = isLeftOver ? /** @type {Place} */ ({}) : stored;
  return { page, turnTo, variables: before ? { last: size, before } : { first: size, after } };
}

/** @returns {Place} */
function placeInUrl() {
  const [after, before] = [param("after"), param("before")];
  const page = Math.max(2, Number.parseInt(param("page") ?? "", 10) || 2);
  return after || before ? { page, after, before } : {};
}
