// Changing a profile's facts and blocks.
import { MEMORY_FIELDS } from "../../details/memory.js";
import { clip } from "../../format.js";
import { openDialog } from "../../parts/dialog-host.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { html } from "../../vendor/preact.js";
import { editMemory, forgetMemory } from "../memories/dialogs.js";
import { withRecord } from "../relations/opening.js";

/** @typedef {import("./reading.js").Note} Note */

const MEMORY = `query ToEdit($id: ID!) { node(id: $id) { ... on Memory { ${MEMORY_FIELDS} } } }`;
const END = `mutation EndFact($id: ID!, $at: DateTime!) {
  revise(id: $id, patch: { validTo: $at }) { id }
}`;

/** @param {Note} note */
export const editNote = ({ id }) => withRecord(MEMORY, id, editMemory);
/** @param {Note} note */
export const forgetNote = ({ id }) => withRecord(MEMORY, id, forgetMemory);

/** @param {Note} fact */
export function endFact({ id, text }) {
  /** @type {import("../../parts/form-dialog.js").Props["action"]} */
  const end = (_, { write }) => write(END, { id, at: new Date().toISOString() });
  openDialog(html`
    <${FormDialog} title="End this" verb="End" done="Ended." action=${end}>
      <blockquote class="text" dir="auto">${clip(text, 300)}</blockquote>
      <p class="muted">
        From now on it is not recalled. It stays among the memories, as no longer true. A message
        that said the same stays as it is.
      </p>
    <//>
  `);
}
