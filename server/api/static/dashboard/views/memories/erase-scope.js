// Forgetting a whole scope, and for an admin, ending its keys.
import { key, request } from "../../api/client.js";
import { useLive } from "../../api/live.js";
import { isWithin } from "../../api/span.js";
import { viewer } from "../../api/state.js";
import { counted, path } from "../../format.js";
import { openDialog } from "../../parts/dialog-host.js";
import { Field } from "../../parts/field.js";
import { html } from "../../vendor/preact.js";
import { allKeys } from "../keys/all.js";
import { EraseDialog, memories } from "./erase-dialog.js";

const HELD = `query ErasableScope($scope: [String!]!) {
  stats(scope: $scope, reach: WITH_DESCENDANTS) { total: memories entities relations episodes }
}`;
const FORGET = `mutation ForgetScope($scope: [String!]!, $revokeKeys: Boolean!) {
  forgetScope(scope: $scope, revokeKeys: $revokeKeys) { count }
}`;

/** @typedef {import("../../parts/form-dialog.js").Attempt} Attempt */
/** @typedef {import("../../parts/form-dialog.js").Fields} Fields */

/** @param {string[]} scope not the root, which cannot be forgotten */
export function forgetScope(scope) {
  const name = scope.at(-1)?.trim();
  const count = async () => (await request(HELD, { scope })).stats;

  /** @param {Fields} fields */
  function check({ confirmation }) {
    if (confirmation?.trim() !== name) throw new Error(`confirmation: must be “${name}”`);
  }
  /** @type {(count: unknown, fields: Fields, attempt: Attempt) => Promise<string>} */
  async function erase(_, fields, { write }) {
    const revokeKeys = Boolean(fields.revokeKeys);
    const { count } = (await write(FORGET, { scope, revokeKeys })).forgetScope;
    return `Forgot the scope and its ${memories(count)}.${revokeKeys ? " Its keys are revoked." : ""}`;
  }
  /** @param {{ total: number, entities: number, relations: number, episodes: number }} held */
  const describe = ({ total, entities, relations, episodes }) => html`
    <p>This erases everything in <bdi>${path(scope)}</bdi> and the scopes below it:</p>
    <ul>
      <li><strong>${memories(total)}</strong></li>
      <li>${counted(entities, "entity", "entities")} and ${counted(relations, "relation")}</li>
      <li>${counted(episodes, "episode")}</li>
      <li>Any reminders, session logs and settings</li>
    </ul>
  `;
  openDialog(html`
    <${EraseDialog} title="Forget this whole scope?" ...${{ count, describe, check, erase }}>
      <${Field}
        name="confirmation"
        label="The scope's name"
        hint=${`Type “${name}” to confirm.`}
        autocomplete="off"
        autocapitalize="off"
        dir="auto"
      />
      <${Keys} scope=${scope} />
    <//>
  `);
}

/** @param {{ scope: string[] }} props */
function Keys({ scope }) {
  const { role, scope: own } = viewer.value;
  const mayRevoke = role === "ADMIN" && Boolean(key.value);
  const load = async () => (mayRevoke ? { count: await liveKeys(scope) } : {});
  /** @type {{ data?: { count?: number } }} */
  const { data } = useLive(load, scope, { types: [], holdsText: false });
  if (!mayRevoke) return key.value && html`<p class="muted">Its keys go on working.</p>`;
  const keys = data?.count === undefined ? "keys" : counted(data.count, "key");
  return html`<label class="tick">
    <input type="checkbox" name="revokeKeys" />
    Also revoke its ${keys} and any tokens${own.length === scope.length && ", including yours"}
  </label>`;
}

/** @param {string[]} scope */
async function liveKeys(scope) {
  return (await allKeys()).filter((each) => !each.revokedAt && isWithin(each.scope, scope)).length;
}
