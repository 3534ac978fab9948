import assert from "node:assert/strict";
import { test } from "node:test";

import { auditServer } from "graphql-http";

import { headers, url } from "./server.js";

/** @param {string} [accept] for the audits that name no type */
async function failures(accept = "*/*") {
  /** @type {typeof fetch} */
  const fetchFn = (address, options) =>
    fetch(address, { ...options, headers: { accept, ...headers, ...options?.headers } });
  const results = await auditServer({ url: String(url), fetchFn });
  assert.equal(results.length, 61);
  return results.filter(({ status }) => status !== "ok");
}

// These want 400 for a missing query or an operationName that is no string, and send `*/*`.
// Such callers have always had 200.
const KEPT_AT_200 = ["6C00", "6C01", "6C02", "6C03", "8764", "3E3A"];

test("every MUST and SHOULD passes, and every MAY that keeps a released status", async () => {
  assert.deepEqual(
    (await failures()).map(({ id, name }) => `${id} ${name.split(" ")[0]}`),
    KEPT_AT_200.map((id) => `${id} MAY`),
  );
});

test("the other MAYs pass for a caller of application/graphql-response+json", async () => {
  const failed = await failures("application/graphql-response+json");
  assert.deepEqual(
    failed.filter(({ id }) => KEPT_AT_200.includes(id)),
    [],
  );
});
