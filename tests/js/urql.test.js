// Runs the urql code of docs/guides/graphql-clients.md, which pytest has saved in GUIDE.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, fetchExchange } from "@urql/core";

import { eventually, headers, key, newScope, remember, url } from "./server.js";

// Node 20 has no WebSocket, and `ws` has no types.
const socketPackage = "ws";
globalThis.WebSocket = (await import(socketPackage)).default;
const guide = await import(`${process.env.GUIDE}/urql.js`);

/** @type {(key: string | undefined) => Client} */
const connect = (key) => guide.connect(url, key);
/** @param {import("@urql/core").CombinedError | undefined} error */
const codeOf = (error) => error?.graphQLErrors[0]?.extensions.code;

const LIST = "query($scope: [String!]!) { memories(scope: $scope) { nodes { id text } } }";
const REMEMBER = `mutation($scope: [String!]!, $text: String!) {
  remember(scope: $scope, memories: [{text: $text}], wait: false) { memories { id } } }`;
const AWKWARD = "two\r\n\ndata: lines \u2028 & 杭州+🙂";

test("a client with no options queries by GET, or by POST if that is too long", async () => {
  /** @type {unknown[]} */
  const methods = [];
  const client = new Client({
    url: String(url),
    exchanges: [fetchExchange],
    fetchOptions: { headers },
    fetch(address, options) {
      methods.push(options?.method);
      return fetch(address, options);
    },
  });
  const scope = [...newScope(), "a+b & 杭州"];
  await client.mutation(REMEMBER, { scope, text: AWKWARD });
  for (const variables of [{ scope }, { scope, unused: "x".repeat(3000) }]) {
    const { data, error } = await client.query(LIST, variables);
    assert.deepEqual([data.memories.nodes[0].text, error], [AWKWARD, undefined]);
  }
  assert.deepEqual(methods, ["POST", "GET", "POST"]);
});

test("errors arrive as GraphQL errors with their codes", async () => {
  const revise = 'mutation { revise(id: "mem_none", patch: {text: "x"}) { id } }';
  const results = [
    await connect(key).query("{ nope }", {}),
    await connect(key).mutation(revise, {}),
    await connect("wrong").query("{ __typename }", {}),
  ];
  assert.deepEqual(
    results.map(({ error }) => [codeOf(error), error?.response.status, error?.networkError]),
    [
      ["BAD_INPUT", 400, undefined],
      ["NOT_FOUND", 200, undefined],
      ["UNAUTHENTICATED", 401, undefined],
    ],
  );
});

test("additionalTypenames makes a cached list follow writes and erasures", async () => {
  const [client, scope] = [connect(key), newScope()];
  const context = { additionalTypenames: ["Memory"] };
  const list = async () => (await client.query(LIST, { scope }, context)).data.memories.nodes;
  assert.deepEqual(await list(), []);
  await client.mutation(REMEMBER, { scope, text: "x" });
  const [{ id }] = await list();
  await client.mutation("mutation($id: ID!) { forget(ids: [$id]) { count } }", { id }, context);
  assert.deepEqual(await list(), []);
});

/**
 * @param {Client} client
 * @param {object} variables
 */
function follow(client, variables) {
  /** @type {{kind: string, cursor: string, node: {text: string} | null}[]} */
  const changes = [];
  /** @type {unknown[]} */
  const ends = [];
  const { unsubscribe } = guide.follow(client, variables, {
    onChange: changes.push.bind(changes),
    onEnd: (/** @type {Parameters<typeof codeOf>[0]} */ error) => ends.push(codeOf(error)),
  });
  const texts = () => changes.flatMap(({ node }) => node?.text ?? []);
  return { changes, ends, texts, unsubscribe };
}

for (const connector of ["connect", "connectWithSocket"]) {
  test(`${connector} follows the feed, is cut off, and resumes`, async (t) => {
    const [admin, scope] = [connect(key), newScope()];
    const create = `mutation($scope: [String!]!) {
      createKey(scope: $scope, role: READ) { secret key { id } } }`;
    const reader = (await admin.mutation(create, { scope })).data.createKey;

    const first = follow(guide[connector](url, reader.secret), { scope });
    t.after(first.unsubscribe);
    await eventually(() => first.changes[0]?.kind, "CHECKPOINT");
    await remember(scope, { text: "one" }, { text: AWKWARD });
    await eventually(first.texts, ["one", AWKWARD]);
    await admin.mutation("mutation($id: ID!) { revokeKey(id: $id) { id } }", reader.key);
    await eventually(() => first.ends.length, 1);
    assert.deepEqual(first.texts(), ["one", AWKWARD]);

    await remember(scope, { text: "three" });
    const after = first.changes.at(-1)?.cursor;
    const client = guide[connector](url, key);
    for (const _ of ["alone", "beside another with the same variables"]) {
      const resumed = follow(client, { scope, after });
      t.after(resumed.unsubscribe);
      await eventually(resumed.texts, ["three"]);
    }
  });

  test(`${connector} gets the code of a refused subscription, each time`, async () => {
    const client = guide[connector](url, key);
    for (const _ of ["first", "again"]) {
      const { changes, ends } = follow(client, { scope: [], after: "junk" });
      await eventually(() => ends, ["BAD_CURSOR"]);
      assert.deepEqual(changes, []);
    }
  });
}
