import { html, useState } from "../vendor/preact.js";

/** The way to the current page of a list. It starts again when `inputs` change. */
export function usePages(inputs) {
  const list = JSON.stringify(inputs);
  const [trail, setTrail] = useState({});
  const cursors = trail.list === list ? trail.cursors : [];
  return {
    cursors,
    after: cursors.at(-1) ?? null,
    turnTo: (cursors) => setTrail({ list, cursors }),
  };
}

export function Pager({ pages: { cursors, after, turnTo }, pageInfo }) {
  if (!cursors.length && !pageInfo?.hasNextPage) return null;
  const turn = (to) => (event) => {
    event.currentTarget.closest(".card")?.querySelector(".scroll")?.scrollTo(0, 0);
    turnTo(to);
  };
  // Until the next page has loaded, `pageInfo` is still that of the one before.
  const next = pageInfo?.endCursor === after ? cursors : [...cursors, pageInfo?.endCursor];
  return html`
    <div class="pager">
      <span class="muted">Page ${cursors.length + 1}</span>
      ${cursors.length > 1 && html`<button onClick=${turn([])}>First</button>`}
      <button disabled=${!cursors.length} onClick=${turn(cursors.slice(0, -1))}>Previous</button>
      <button disabled=${!pageInfo?.hasNextPage} onClick=${turn(next)}>Next</button>
    </div>
  `;
}
