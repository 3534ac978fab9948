// For a scope among thousands, and for one that holds nothing yet.
import { Combobox } from "../parts/combobox.js";
import { go, toScope } from "../route.js";
import { html, useState } from "../vendor/preact.js";
import { findScopes } from "./scope-search.js";

/** @typedef {import("./scope-search.js").Found} Found */

export function GoTo() {
  const [typed, setTyped] = useState("");
  const [miss, setMiss] = useState(/** @type {{ empty?: Found } | null} */ (null));

  /** @param {string} text */
  function type(text) {
    setTyped(text);
    setMiss(null);
  }

  /** @param {Found} scope */
  function open({ path }) {
    type("");
    go(toScope(path));
    const sidebar = document.querySelector(".sidebar:popover-open");
    if (sidebar instanceof HTMLElement) sidebar.hidePopover();
  }

  /** @type {(text: string, found: Found[]) => void} */
  function enter(text, [best]) {
    if (!text.replaceAll("/", "").trim()) return;
    if (best && !best.isEmpty) open(best);
    else setMiss({ empty: best });
  }

  const empty = miss?.empty;
  return html`
    <div class="go-to">
      <${Combobox}
        aria-label="Go to a scope"
        placeholder="Go to a scope"
        enterkeyhint="go"
        value=${typed}
        source=${findScopes}
        onType=${type}
        onChoose=${open}
        onEnter=${enter}
      />
      <div role="status">
        ${miss && html`<p class="muted">${empty ? "No such scope was found." : "The search failed."}</p>`}
        ${empty && html`<button onClick=${() => open(empty)}>Open <bdi>${empty.value}</bdi> anyway</button>`}
      </div>
    </div>
  `;
}
