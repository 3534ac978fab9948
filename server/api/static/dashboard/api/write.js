import { isTemporary, LimitExceeded } from "../vendor/client.js";
import { request } from "./client.js";
import { announce } from "./feed.js";

/** No answer came, so the write may or may not have happened. */
export class Unconfirmed extends Error {}

/**
 * Runs a mutation, and then has the page read everything again.
 * @template [Data=any]
 * @param {string} mutation
 * @param {object} variables
 * @returns {Promise<Data>}
 */
export async function write(mutation, variables) {
  try {
    return await request(mutation, variables);
  } catch (cause) {
    if (!isTemporary(cause) || cause instanceof LimitExceeded) throw cause;
    const advice = "idempotencyKey" in variables ? " Sending it again unchanged is safe." : "";
    throw new Unconfirmed(`The server did not confirm this, so it may have been done.${advice}`, {
      cause,
    });
  } finally {
    announce();
  }
}
