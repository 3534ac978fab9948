import { useCallback, useRef } from "../../vendor/preact.js";

/**
 * Attributes for a conversation's scrolling element. It opens at the marked message, and comes back
 * to where the reader was after a failed read or an erasure has taken it off the page.
 * @param {number} page
 */
export function usePlace(page) {
  const left = useRef(/** @type {{ page: number, top: number } | undefined} */ (undefined));
  const ref = useCallback(
    (/** @type {HTMLElement | null} */ element) => {
      const marked = element?.querySelector("[aria-current=true]");
      if (left.current?.page === page) {
        element?.scrollTo(0, left.current.top);
      } else if (element && marked instanceof HTMLElement) {
        const fits = marked.offsetHeight < element.clientHeight;
        marked.scrollIntoView({ block: fits ? "center" : "start" });
        if (!left.current) marked.focus({ preventScroll: true });
        left.current = { page, top: element.scrollTop };
      }
    },
    [page],
  );
  /** @param {{ currentTarget: HTMLElement }} event */
  function onScroll({ currentTarget }) {
    left.current = { page, top: currentTarget.scrollTop };
  }
  return { ref, onScroll };
}
