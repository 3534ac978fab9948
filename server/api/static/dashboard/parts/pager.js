import { html, useRef } from "../vendor/preact.js";

export function Pager({ pages: { page, turnTo }, pageInfo }) {
  const hadMore = useRef(false);
  if (pageInfo) hadMore.current = pageInfo.hasNextPage;
  if (page === 1 && !hadMore.current) return null;
  // A disabled button would lose the focus.
  const turn = (name, to) => {
    function onClick(event) {
      if (!to) return;
      event.currentTarget.closest(".card")?.querySelector(".scroll")?.scrollTo(0, 0);
      turnTo(to);
    }
    return html`<button type="button" key=${name} aria-disabled=${!to} onClick=${onClick}>${name}</button>`;
  };
  const { hasNextPage, hasPreviousPage, startCursor, endCursor } = pageInfo ?? {};
  const previous =
    page > 2 && hasPreviousPage && startCursor ? { page: page - 1, before: startCursor } : {};
  return html`
    <div class="pager">
      <span class="muted">Page ${page}</span>
      ${page > 2 && turn("First", {})}
      ${turn("Previous", (page === 2 || (page > 2 && pageInfo)) && previous)}
      ${turn("Next", hasNextPage && endCursor && { page: page + 1, after: endCursor })}
    </div>
  `;
}
