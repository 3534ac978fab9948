import assert from "node:assert/strict";
import { test } from "node:test";

import * as sse from "graphql-sse";
import * as ws from "graphql-ws";
import WebSocket from "ws";

import { headers, newScope, remember, url } from "./server.js";

const query = `subscription($scope: [String!]!, $after: Cursor, $snapshot: Boolean! = false) {
  changes(scope: $scope, types: [MEMORY], after: $after, snapshot: $snapshot) {
    kind cursor node { ... on Memory { text } } } }`;

const clients = {
  "graphql-ws": () =>
    ws.createClient({
      url: url.replace("http", "ws"),
      connectionParams: headers,
      webSocketImpl: WebSocket,
      retryAttempts: 0,
    }),
  "graphql-sse": () => sse.createClient({ url, headers, retryAttempts: 0 }),
};

async function take(results, count) {
  const changes = [];
  while (changes.length < count) {
    const change = (await results.next()).value.data.changes;
    if (change.kind !== "CHECKPOINT") changes.push(change);
  }
  return changes;
}

const summary = (changes) => changes.map(({ kind, node }) => `${kind} ${node.text}`);

for (const [name, connect] of Object.entries(clients)) {
  test(`${name} takes a snapshot, follows and resumes`, async (t) => {
    const [client, scope] = [connect(), newScope()];
    t.after(() => client.dispose());
    const awkward = "two\n\ndata: lines \u2028 and 杭州 🙂";
    await remember(scope, { text: "old" });

    const first = client.iterate({ query, variables: { scope, snapshot: true } });
    assert.deepEqual(summary(await take(first, 1)), ["SNAPSHOT old"]);
    await remember(scope, { text: "one" }, { text: awkward });
    const [one] = await take(first, 1);
    await first.return();
    await remember(scope, { text: "three" });

    const second = client.iterate({ query, variables: { scope, after: one.cursor } });
    assert.deepEqual(summary([one, ...(await take(second, 2))]), [
      "CREATED one",
      `CREATED ${awkward}`,
      "CREATED three",
    ]);
    await second.return();
  });

  test(`${name} gets a refusal's code, and a query's answer`, async (t) => {
    const [client, scope] = [connect(), newScope()];
    t.after(() => client.dispose());
    const refused = client.iterate({ query, variables: { scope, after: "junk" } });
    const errors = await refused.next().then(
      ({ value }) => value.errors,
      (thrown) => thrown,
    );
    assert.equal(errors[0].extensions.code, "BAD_CURSOR");

    const results = [];
    for await (const result of client.iterate({ query: "{ __typename }" })) results.push(result);
    assert.deepEqual(results, [{ data: { __typename: "Query" } }]);
  });
}
