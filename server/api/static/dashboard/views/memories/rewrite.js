// `revise` cannot change when a memory was said or became true. Writing its key again can.
import { request } from "../../api/client.js";

/** @typedef {{ id: string, kind: string, key?: string, slot?: string, archived?: boolean }} Stored */

// Whatever a keyed write leaves out goes back to its default, apart from times.
const WHOLE = `query Whole($id: ID!) {
  node(id: $id) {
    ... on Memory {
      scope key kind slot session speaker role text tags metadata importance confidence sourceIds
    }
  }
}`;
// `remember` has no `ifRevision`, but it is not run if the `revise` before it conflicts.
const REWRITE = `mutation Rewrite(
  $id: ID!, $patch: MemoryPatch!, $ifRevision: Int, $scope: [String!]!, $memory: MemoryInput!
) {
  revise(id: $id, patch: $patch, ifRevision: $ifRevision) { id }
  remember(scope: $scope, memories: [$memory], wait: false) { memories { validTo } }
}`;

/**
 * An archived memory's text is only a gist, and a block or a procedure holds more than is written.
 * @param {Stored} memory
 */
export const canRewrite = ({ key, kind, archived }) =>
  Boolean(key) && archived === false && !["BLOCK", "PROCEDURE"].includes(kind);

/**
 * @param {string} id
 * @param {[string, unknown][]} changes
 * @param {import("../../parts/form-dialog.js").Attempt} attempt
 * @returns {Promise<{ validTo: string | null }>}
 */
export async function rewrite(id, changes, { write, ifRevision }) {
  const { node } = await request(WHOLE, { id });
  if (!node) throw new Error("This memory has been forgotten.");
  const { scope, ...stored } = node;
  // Only `revise` can take a time away.
  const patch = Object.fromEntries(changes.filter(([, value]) => value === null));
  const memory = { ...stored, ...Object.fromEntries(changes.filter(([name]) => !(name in patch))) };
  return (await write(REWRITE, { id, patch, ifRevision, scope, memory })).remember.memories[0];
}
