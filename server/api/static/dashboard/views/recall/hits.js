import { justChanged } from "../../api/feed.js";
import { Byline, RecordLink } from "../../parts/memory.js";
import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { highlight } from "./highlight.js";
import { Reasons } from "./reasons.js";
import { Replacement } from "./replacement.js";

export function Hits({ hits, query, scope }) {
  return html`
    <ol class="rows hits" aria-label="Hits" ref=${useGlide()}>
      ${hits.map(
        (hit) => html`
          <li key=${hit.memory.id} class=${justChanged(hit.memory.id) ? "fresh" : ""}>
            <div>
              <${RecordLink} id=${hit.memory.id}>
                <${Byline} memory=${hit.memory} scope=${scope} isSuperseded=${Boolean(hit.supersededBy)} />
                <p class=${`text ${hit.supersededBy ? "muted" : ""}`} dir="auto">${highlight(hit.excerpt, query)}</p>
              <//>
              ${hit.supersededBy && html`<${Replacement} memory=${hit.supersededBy} />`}
            </div>
            <${Reasons} hit=${hit} hits=${hits} />
          </li>
        `,
      )}
    </ol>
  `;
}

/** Slides a list's items from where they were, so that a change of rank can be followed. */
function useGlide() {
  const list = useRef();
  const tops = useRef(new WeakMap());
  useLayoutEffect(() => {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const item of list.current.children) {
      const shift = tops.current.get(item) - item.offsetTop;
      if (shift)
        item.animate({ translate: [`0 ${shift}px`, "0 0"] }, { duration: 350, easing: "ease-out" });
      tops.current.set(item, item.offsetTop);
    }
  });
  return list;
}
