// Runs the code in docs/guides/apollo.md, as it stands there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import WebSocket from "ws";

import { eventually, forget, key, newScope, remember, url } from "./server.js";

const sockets = [];
const received = [];
globalThis.WebSocket = class extends WebSocket {
  constructor(...options) {
    super(...options);
    sockets.push(this);
    this.on("message", (data) => received.push(JSON.parse(data).payload?.data?.changes));
  }
};

const page = readFileSync(new URL("../../docs/guides/apollo.md", import.meta.url), "utf8");
const recipe = new URL("node_modules/.recipe.mjs", import.meta.url);
writeFileSync(recipe, [...page.matchAll(/```js\n(.*?)```/gs)].map((block) => block[1]).join("\n"));
const { MEMORIES, connect, liveMemories } = await import(recipe);

const inYear = (year, text = `${year}`) => ({ key: `${year}`, text, occurredAt: `${year}-01-01` });

test("the list pages, stays live, reconnects and starts over", async (t) => {
  const [client, scope] = [connect(url, key), newScope()];
  const ids = await remember(scope, ...[2010, 2012, 2014, 2016, 2018].map((year) => inYear(year)));

  let texts;
  const watched = client
    .watchQuery({ query: MEMORIES, variables: { scope }, fetchPolicy: "cache-only" })
    .subscribe(({ data }) => (texts = data?.memories?.nodes.map(({ text }) => text).join(" ")));
  const errors = [];
  const list = liveMemories(client, scope, { first: 2, onError: (error) => errors.push(error) });
  t.after(() => [list.stop(), watched.unsubscribe(), client.stop()]);
  const shows = (expected) => eventually(() => texts, expected);
  await shows("2018 2016");

  await remember(scope, inYear(2013), inYear(2017), inYear(2020));
  await shows("2020 2018 2017 2016");
  await Promise.all([list.loadMore(), remember(scope, inYear(2014, "revised")), forget(ids[4])]);
  await shows("2020 2017 2016 revised 2013");
  assert.equal(client.cache.extract()[`Memory:${ids[4]}`], undefined);
  assert.deepEqual(errors, []);

  await eventually(() => received.at(-1)?.kind !== undefined, true);
  received.length = 0;
  sockets.at(-1).terminate();
  await remember(scope, { ...inYear(2020, "moved"), occurredAt: "2001-01-01" }, inYear(2021));
  await shows("2021 2017 2016 revised 2013");
  const replayed = received.filter((change) => change?.node).map(({ node }) => node.text);
  assert.deepEqual(replayed, ["moved", "2021"]);

  await Promise.all([list.loadMore(), list.loadMore(), list.loadMore()]);
  await shows("2021 2017 2016 revised 2013 2012 2010 moved");

  const [program, ...flags] = JSON.parse(process.env.RESET_CURSORS);
  execFileSync(program, flags);
  await shows("2021 2017");
  await remember(scope, inYear(2022));
  await shows("2022 2021 2017");
});
