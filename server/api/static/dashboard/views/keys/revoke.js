import { key } from "../../api/client.js";
import { useLive } from "../../api/live.js";
import { isSameScope } from "../../api/span.js";
import { viewer } from "../../api/state.js";
import { openDialog } from "../../parts/dialog-host.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { Pending } from "../../parts/notices.js";
import { html } from "../../vendor/preact.js";
import { allKeys } from "./all.js";
import { Rights } from "./rights.js";

/** @typedef {import("./rights.js").Key} Key */

const REVOKE = "mutation RevokeKey($id: ID!) { revokeKey(id: $id) { id } }";
const STORED_KEY_PREFIX = "rvk_";
const WARNINGS = {
  none: "",
  own: "This page is using this key, and will be locked until you give it another.",
  perhapsOwn:
    "This page is using this key or one with the same rights. If it is this one, the page will " +
    "be locked until you give it another, so be sure that you have one.",
  last:
    "This page is using this key, and it is the only admin key for every scope. Revoking it " +
    "would lock you out, so create another and save it first.",
};

/** @param {Key} target */
export const revokeKey = (target) => openDialog(html`<${Revoke} target=${target} />`);

/** @param {{ target: Key }} props */
function Revoke({ target }) {
  const { data: risk, error } = useLive(() => riskOf(target), [target.id], {
    types: [],
    holdsText: false,
  });

  /** @type {import("../../parts/form-dialog.js").Props["action"]} */
  async function revoke(_, { write }) {
    // Another admin may have revoked a key since the warning was read.
    const now = await riskOf(target);
    if (now === "last") throw new Error("It was not revoked. Create another admin key first.");
    if (now !== "none" && !risk) throw new Error(`It was not revoked yet. ${WARNINGS[now]}`);
    await write(REVOKE, { id: target.id });
  }

  const warning = WARNINGS[/** @type {keyof typeof WARNINGS} */ (risk)];
  return html`
    <${FormDialog} title="Revoke this key?" verb="Revoke" done="Key revoked." isDestructive action=${revoke}>
      <blockquote>
        <strong><bdi>${target.name ?? target.id}</bdi></strong>
        <${Rights} ...${target} />
      </blockquote>
      <p class="muted">Whatever uses it or its tokens is cut off at once. It cannot be undone.</p>
      ${!risk && html`<${Pending} error=${error} />`}
      ${warning && html`<p class="warning" role="alert">${warning}</p>`}
    <//>
  `;
}

/**
 * The API does not say which key a caller has, so it is told by its rights.
 * @param {Key} target
 * @returns {Promise<keyof typeof WARNINGS>}
 */
async function riskOf(target) {
  const { role, scope, readsAncestors } = viewer.value;
  /** @param {Key} other */
  const isPeer = (other) => other.role === role && isSameScope(scope, other.scope);
  /** @param {Key} other */
  const mayBeOwn = (other) => isPeer(other) && other.readsAncestors === readsAncestors;
  if (!key.peek().startsWith(STORED_KEY_PREFIX) || !mayBeOwn(target)) return "none";

  const others = (await allKeys()).filter((each) => each.id !== target.id && !each.revokedAt);
  if (!scope.length && !others.some(isPeer)) return "last";
  return others.some(mayBeOwn) ? "perhapsOwn" : "own";
}
