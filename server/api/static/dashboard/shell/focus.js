// When the focused element goes, a browser drops focus to the page, and a keyboard user's place is
// lost. This moves it to the nearest thing that remains.

const CONTROLS = "a[href], button, input, select, textarea";
const REGIONS = "[role=search], .card, dialog, aside, nav, main";

/** @typedef {{ element: HTMLElement, ancestors: HTMLElement[], rows: Element[] }} Place */

export function keepFocus() {
  /** @type {Place | undefined} */
  let place;
  addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement) place = placeOf(target);
  });
  // A click on nothing gives focus up on purpose.
  addEventListener("click", () => {
    if (document.activeElement === document.body && isUsable(place?.element)) place = undefined;
  });

  new MutationObserver((changes) => {
    if (!place) return;
    const { element } = place;
    if (document.activeElement !== document.body && document.activeElement !== element) return;
    if (!isUsable(element)) return moveFrom(place);
    // A row that changes places is taken out and put back.
    const removed = changes.flatMap(({ removedNodes }) => [...removedNodes]);
    if (removed.some((node) => node.contains(element))) element.focus({ preventScroll: true });
    place = placeOf(element);
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["class", "disabled", "hidden", "open"],
  });
}

/** @param {Element | null | undefined} element */
const isUsable = (element) => Boolean(element?.checkVisibility() && !element.matches(":disabled"));

/**
 * @param {HTMLElement} element
 * @returns {Place} with the other rows of its list: those after it, then those before it
 */
function placeOf(element) {
  const ancestors = [];
  for (let each = element.parentElement; each; each = each.parentElement) ancestors.push(each);
  const row = element.closest("li");
  const rows = [...(row?.parentElement?.children ?? [])];
  const index = row ? rows.indexOf(row) : 0;
  return {
    element,
    ancestors,
    rows: [...rows.slice(index + 1), ...rows.slice(0, index).reverse()],
  };
}

/** @param {Place} place */
function moveFrom({ element, ancestors, rows }) {
  const candidates = [
    ...rows.map((row) => row.querySelector(CONTROLS)),
    ...ancestors.filter((each) => each.matches(REGIONS)),
    document.querySelector("main"),
  ];
  for (const candidate of candidates) {
    if (!(candidate instanceof HTMLElement) || candidate === element || !isUsable(candidate))
      continue;
    if (!candidate.matches(`${CONTROLS}, [tabindex]`)) candidate.tabIndex = -1;
    candidate.focus({ preventScroll: true });
    if (document.activeElement === candidate) return;
  }
}
