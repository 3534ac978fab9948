import assert from "node:assert/strict";
import { test } from "node:test";

import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";

import { url } from "./server.js";

test("a refused key keeps the status that programs renew a token on", async () => {
  const link = new HttpLink({ uri: url, headers: { authorization: "Bearer wrong" } });
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  await assert.rejects(client.query({ query: gql("{ viewer { role } }") }), { statusCode: 401 });
});
