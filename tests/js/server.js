// The server that pytest has started, and ways to write to it.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

export const url = process.env.GRAPHQL_URL;
export const key = process.env.GRAPHQL_KEY;
export const headers = { authorization: `Bearer ${key}` };
export const newScope = () => [randomUUID()];

async function send(query, variables) {
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined);
  return Object.values(data)[0];
}

export async function remember(scope, ...memories) {
  const query = `mutation($scope: [String!]!, $memories: [MemoryInput!]!) {
    remember(scope: $scope, memories: $memories, wait: false) { memories { id } } }`;
  return (await send(query, { scope, memories })).memories.map(({ id }) => id);
}

export const forget = (id) => send("mutation($id: ID!) { forget(ids: [$id]) { count } }", { id });

export async function eventually(read, expected) {
  for (const deadline = Date.now() + 60_000; ; await sleep(20)) {
    try {
      return assert.deepEqual(read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
