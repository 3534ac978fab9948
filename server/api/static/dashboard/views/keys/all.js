// Reads every key that the caller manages.
import { request } from "../../api/client.js";
import { KEY_FIELDS } from "./rights.js";

/** @typedef {import("./rights.js").Key} Key */

const ALL = `query AllKeys($after: String) {
  keys(first: 100, after: $after) { nodes { ${KEY_FIELDS} } pageInfo { hasNextPage endCursor } }
}`;

/**
 * @param {string} [after]
 * @returns {Promise<Key[]>}
 */
export async function allKeys(after) {
  const { nodes, pageInfo } = (await request(ALL, { after })).keys;
  return pageInfo.hasNextPage ? [...nodes, ...(await allKeys(pageInfo.endCursor))] : nodes;
}
