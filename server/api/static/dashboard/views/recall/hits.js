import { justChanged } from "../../api/feed.js";
import { percent } from "../../format.js";
import { Byline, RecordLink } from "../../parts/memory.js";
import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { highlight } from "./highlight.js";

const SIGNALS = ["words", "meaning", "context", "speaker", "date", "answer", "tokens"];
const hueOf = (name) => `hue-${SIGNALS.indexOf(name)}`;
const inFavour = (hit) => hit.signals.filter(({ contribution }) => contribution > 0);
const sum = (signals) => signals.reduce((total, { contribution }) => total + contribution, 0);
const byHue = (a, b) => (SIGNALS.indexOf(a) + 1 || Infinity) - (SIGNALS.indexOf(b) + 1 || Infinity);

export function Hits({ hits, query, scope }) {
  const longest = Math.max(...hits.map((hit) => sum(inFavour(hit))));
  return html`
    <ol class="rows hits" aria-label="Hits" ref=${useGlide()}>
      ${hits.map(
        (hit) => html`
          <li key=${hit.memory.id} class=${justChanged(hit.memory.id) ? "fresh" : ""}>
            <${RecordLink} id=${hit.memory.id}>
              <div>
                <${Byline} memory=${hit.memory} scope=${scope} isSuperseded=${Boolean(hit.supersededBy)} />
                <p class="text" dir="auto">${highlight(hit.excerpt, query)}</p>
              </div>
              <div class="why">
                <span>${percent(hit.relevance)} relevant</span>
                <${SignalBar} hit=${hit} longest=${longest} />
              </div>
            <//>
          </li>
        `,
      )}
    </ol>
  `;
}

function SignalBar({ hit, longest }) {
  const all = hit.signals
    .map(({ name, contribution }) => `${name} ${contribution.toFixed(2)}`)
    .join(", ");
  const parts = inFavour(hit).sort((a, b) => byHue(a.name, b.name));
  return html`
    <div class="signals" role="img" aria-label=${`Signals: ${all}`} title=${all}>
      ${parts.map(
        ({ name, contribution }) =>
          html`<span
            key=${name}
            class=${hueOf(name)}
            style=${{ width: `${(100 * contribution) / longest}%` }}
          />`,
      )}
    </div>
  `;
}

export function Legend({ hits }) {
  const names = [...new Set(hits.flatMap(inFavour).map(({ name }) => name))].sort(byHue);
  const others = names.filter((name) => !SIGNALS.includes(name));
  const entries = [
    ...names.filter((name) => SIGNALS.includes(name)),
    ...(others.length ? [others.join(", ")] : []),
  ];
  return html`<div class="legend">
    ${entries.map((name) => html`<span class=${hueOf(name)}>${name}</span>`)}
  </div>`;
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
