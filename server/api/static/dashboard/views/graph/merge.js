// Making one entity of two.
import { Combobox } from "../../parts/combobox.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { go, param } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";
import { searchEntities, summary } from "./search.js";

const MERGE = `mutation MergeEntities($keepId: ID!, $mergeId: ID!) {
  mergeEntities(keepId: $keepId, mergeIds: [$mergeId]) { id }
}`;

/** @typedef {import("./search.js").Found} Found */

/** @param {Found} entity @param {Found} [other] */
export const mergeEntity = (entity, other) =>
  openDialog(html`<${Merge} entity=${entity} suggested=${other} />`);

/** @param {{ entity: Found, suggested?: Found }} props */
function Merge({ entity, suggested }) {
  const [other, setOther] = useState(suggested);
  const [text, setText] = useState(suggested?.name ?? "");
  const [keepsThis, setKeepsThis] = useState(false);
  const [kept, merged] = keepsThis ? [entity, other] : [other, entity];

  /** @param {string} typed @param {AbortSignal} signal */
  async function others(typed, signal) {
    const found = await searchEntities({ scope: entity.scope, reach: "EXACT" }, typed, signal);
    return found.filter(({ id }) => id !== entity.id);
  }

  /** @param {Found | undefined} chosen */
  function choose(chosen) {
    setOther(chosen);
    if (chosen) setText(chosen.name);
  }

  /** @param {string} typed */
  function type(typed) {
    setOther(undefined);
    setText(typed);
  }

  /** Enter only chooses, since a merge cannot be undone. @param {string} typed @param {Found[]} found */
  const chooseBest = (typed, [best]) => typed.trim() && !other && choose(best);

  /** @param {unknown} _ @param {import("../../parts/form-dialog.js").Attempt} attempt */
  async function merge(_, { write }) {
    if (!kept || !merged) throw new Error("other: must be one of the suggestions");
    await write(MERGE, { keepId: kept.id, mergeId: merged.id });
    if (param("open") === merged.id) go({ open: kept.id }, { replace: true });
  }

  /** @param {Found} each */
  const option = (each) => html`<option value=${each.id}>${each.name} (${summary(each)})</option>`;
  /** @param {{ currentTarget: HTMLSelectElement }} event */
  const keep = ({ currentTarget }) => setKeepsThis(currentTarget.value === entity.id);
  /** @param {Found} each */
  const named = ({ name }) => html`<b><bdi>${name}</bdi></b>`;
  return html`
    <${FormDialog} title="Merge two entities" verb="Merge" done="Entities merged." isDestructive action=${merge}>
      <p class="naming">Merge ${named(entity)} with another entity that is the same person or thing.</p>
      <${Field} name="other" label="The other entity" as=${Combobox} required value=${text}
        source=${others} onChoose=${choose} onType=${type} onEnter=${chooseBest} />
      ${
        other &&
        html`<${Field} name="keep" label="The one to keep" as="select" value=${kept?.id} onChange=${keep}>
          ${option(other)}${option(entity)}
        <//>`
      }
      <p class="naming" role="status">
        ${
          kept && merged
            ? html`${named(kept)} takes over the mentions and relations of ${named(merged)}, and is
                also known by its names. `
            : "One takes over the other's mentions, relations and names. "
        }
        The memories' words stay as they are.
      </p>
      <p class="warning">A merge cannot be undone.</p>
    <//>
  `;
}
