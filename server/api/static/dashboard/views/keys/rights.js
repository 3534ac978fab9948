import { html } from "../../vendor/preact.js";

/**
 * @typedef {object} Key
 * @property {string} id
 * @property {string | null} name
 * @property {"READ" | "WRITE" | "ADMIN"} role
 * @property {string[]} scope
 * @property {boolean} readsAncestors
 * @property {string} createdAt
 * @property {string | null} revokedAt
 */

export const KEY_FIELDS = "id name role scope readsAncestors createdAt revokedAt";

export const ROLES = {
  READ: "Read",
  WRITE: "Read, write and erase",
  ADMIN: "Read, write, erase and manage keys",
};

/**
 * What a key may do, as a sentence.
 * @param {Pick<Key, "role" | "scope" | "readsAncestors">} props
 */
export function Rights({ role, scope, readsAncestors }) {
  const where = scope.length ? html`<bdi>${scope.join(" / ")}</bdi> and below` : "every scope";
  const above = readsAncestors && scope.length ? ", and read the scopes above" : "";
  return html`<p class="rights">May ${ROLES[role].toLowerCase()} in ${where}${above}.</p>`;
}
