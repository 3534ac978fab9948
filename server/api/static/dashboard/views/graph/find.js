import { Combobox } from "../../parts/combobox.js";
import { notify } from "../../parts/status.js";
import { go, params, toScope } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { searchEntities } from "./search.js";

const EXPANSIONS = 6;

/** @returns {string[]} */
export const expandedIds = () => params("expand").slice(-EXPANSIONS);

/** @param {string} id */
export const toEntity = (id) => ({
  expand: [...expandedIds().filter((each) => each !== id), id].slice(-EXPANSIONS),
  open: id,
});

/** @param {{ span: { scope: string[], reach: string } }} props */
export function FindEntity({ span }) {
  /** @param {import("./search.js").Found} entity */
  function show({ id, scope }) {
    const isHere = scope.length === span.scope.length;
    go(isHere ? toEntity(id) : { ...toScope(scope), expand: id, open: id });
  }

  /** @param {string} typed @param {import("./search.js").Found[]} found */
  function showBest(typed, [best]) {
    if (!typed.trim()) return;
    if (best) show(best);
    else notify("No entity was found by that name.");
  }

  /** @type {(typed: string, signal: AbortSignal) => ReturnType<typeof searchEntities>} */
  const source = (typed, signal) => searchEntities(span, typed, signal);
  return html`<${Combobox}
    aria-label="Find an entity"
    placeholder="Find an entity"
    source=${source}
    onChoose=${show}
    onEnter=${showBest}
    clears
  />`;
}
