// Choosing memories to forget. A selection lasts across pages, and ends when the filter changes.
import { mayChange } from "../../api/viewer.js";
import { clip, number } from "../../format.js";
import { stringify } from "../../vendor/client.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { conditionsOf, forgetMatching, forgetSelected } from "./erase-memories.js";
import { forgetScope } from "./erase-scope.js";

/** @typedef {ReturnType<typeof useSelection>} Selection */

/** @param {unknown} filter */
export function useSelection(filter) {
  const [ids, setIds] = useState(/** @type {string[] | null} */ (null));
  useLayoutEffect(() => setIds((ids) => ids && []), [stringify([filter])]);

  /** @type {(some: string[], isOn: boolean) => void} */
  const set = (some, isOn) =>
    setIds((ids) => [...(ids ?? []).filter((id) => !some.includes(id)), ...(isOn ? some : [])]);

  /** @param {{ id: string, text: string, scope: string[] }} memory */
  function tickFor({ id, text, scope }) {
    const isOn = ids?.includes(id) ?? false;
    return html`<label class="select-row">
      <input type="checkbox" aria-label=${clip(text, 60)} checked=${isOn} disabled=${!mayChange(scope)} onChange=${() => set([id], !isOn)} />
    </label>`;
  }
  return { ids, set, setIds, tickFor: ids ? tickFor : undefined };
}

/**
 * The buttons that begin each kind of erasure.
 * @param {object} props
 * @param {{ scope: string[], reach: string }} props.span
 * @param {Record<string, unknown>} props.filter
 * @param {boolean} props.isFiltered whether the URL has a filter, even one that cannot be read
 * @param {boolean} props.isReadable whether all of it can
 * @param {number} [props.total]
 * @param {Selection} props.selection
 */
export function EraseButtons({ span, filter, isFiltered, isReadable, total, selection }) {
  const { ids, setIds } = selection;
  const hasMatches = isReadable && conditionsOf(filter).length > 0 && total !== 0;
  return html`
    <button onClick=${() => setIds(ids ? null : [])}>${ids ? "Stop selecting" : "Select"}</button>
    ${!ids && hasMatches && html`<button onClick=${() => forgetMatching(span, filter)}>Forget matches…</button>`}
    ${!ids && !isFiltered && span.scope.length > 0 && html`<button onClick=${() => forgetScope(span.scope)}>Forget scope…</button>`}
  `;
}

/** @param {{ selection: Selection, scope: string[], shown?: { id: string, scope: string[] }[] }} props */
export function SelectionBar({ selection: { ids, set, setIds }, scope, shown = [] }) {
  if (!ids) return null;
  const onPage = shown.filter((each) => mayChange(each.scope)).map(({ id }) => id);
  const isAll = onPage.length > 0 && onPage.every((id) => ids.includes(id));
  const forget = () => ids.length && forgetSelected(ids, scope, () => setIds(null));
  return html`
    <div class="selection-bar">
      <label class="tick">
        <input type="checkbox" checked=${isAll} onChange=${() => set(onPage, !isAll)} />
        This page
      </label>
      <span class="muted" role="status">${number(ids.length)} selected</span>
      <button class="danger" aria-disabled=${!ids.length} onClick=${forget}>Forget selected…</button>
    </div>
  `;
}
