// Erasing an entity.
import { openDialog } from "../../parts/dialog-host.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { forgetWithNotes } from "../relations/writes.js";
import { expandedIds } from "./find.js";
import { summary } from "./search.js";

/** @param {import("./search.js").Found} entity */
export function forgetEntity(entity) {
  const { id } = entity;
  async function forget() {
    await forgetWithNotes(entity);
    const expand = expandedIds().filter((each) => each !== id);
    go({ expand, ...(param("open") === id && { open: null }) }, { replace: true });
  }
  openDialog(html`
    <${FormDialog} title="Forget this entity?" verb="Forget" done="Entity forgotten." isDestructive action=${forget}>
      <p class="text"><b><bdi>${entity.name}</bdi></b> (${summary(entity)})</p>
      <p>This erases it and all its relations, past and present, with your corrections of them. It cannot be undone.</p>
      <p class="muted">
        Other memories that mention it stay, and can still be recalled. To erase their words too,
        forget those memories first. A later mention makes a new entity.
      </p>
    <//>
  `);
}
