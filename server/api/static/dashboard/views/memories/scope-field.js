// Where a memory goes that is added under "All scopes".
import { Combobox } from "../../parts/combobox.js";
import { Field } from "../../parts/field.js";
import { findScopes, scopeMeant } from "../../shell/scope-search.js";
import { html, useRef, useState } from "../../vendor/preact.js";

/** @typedef {import("../../shell/scope-search.js").Found} Found */

/** Gives the fields to show, and a function that reads the chosen scope from the form. */
export function useScopeChoice() {
  const [isRoot, setRoot] = useState(false);
  const chosen = useRef(/** @type {Found | null} */ (null));

  /** @param {string | undefined} typed */
  async function scopeFor(typed = "") {
    if (isRoot) return [];
    const path = await scopeMeant(typed, chosen.current);
    if (!path.length) throw new Error("scope: must be chosen");
    return path;
  }

  const fields = html`
    <${Field}
      as=${Combobox}
      name="scope"
      label="Scope"
      placeholder="acme/alice"
      hint="Whose memory it is. Choose a scope, or type the whole path of a new one."
      disabled=${isRoot}
      source=${findScopes}
      onChoose=${(/** @type {Found} */ option) => (chosen.current = option)}
    />
    <label class="tick">
      <input type="checkbox" checked=${isRoot} onChange=${() => setRoot(!isRoot)} />
      Put it in the root instead, where every agent reads it
    </label>
  `;
  return { fields, scopeFor };
}
