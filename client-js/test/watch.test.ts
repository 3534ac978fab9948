import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { type Change, Client, type ClientOptions, type WatchOptions } from "reverie-client";
import { client, eventually, newScope, startRelay, url } from "./support.js";

type Feed = AsyncGenerator<Change, void>;

const line = ({ kind, node }: Change) => (node && "text" in node ? `${kind} ${node.text}` : kind);
const write = (scope: string[], ...texts: string[]) =>
  client.rememberMany(texts, { scope, wait: false });
const numbered = (count: number) => Array.from({ length: count }, (_, n) => `${n}`);

async function take(feed: Feed, count: number): Promise<Change[]> {
  const changes = [];
  while (changes.length < count) changes.push((await feed.next()).value ?? assert.fail("it ended"));
  return changes;
}

const lines = async (feed: Feed, count: number) => (await take(feed, count)).map(line);

for (const transport of ["sse", "websocket"] as const) {
  describe(transport, { concurrency: true }, () => {
    async function watching(
      t: test.TestContext,
      options: ClientOptions,
      wanted: Partial<WatchOptions> = {},
    ) {
      const [relay, scope] = [await startRelay(t), wanted.scope ?? newScope()];
      const { changesCursor } = await client.memories({ scope });
      const start = wanted.snapshot ? {} : { after: changesCursor };
      const watcher = new Client({ url: relay.url, transport, ...options });
      const feed = watcher.watch({
        scope,
        types: ["MEMORY"],
        signal: t.signal,
        ...start,
        ...wanted,
      });
      t.after(() => feed.return());
      return { relay, scope: scope as string[], feed };
    }

    test("it resumes in the middle of a write, and outlasts retryMs", async (t) => {
      const [onRetry, onConnect] = [t.mock.fn(), t.mock.fn()];
      const { relay, scope, feed } = await watching(t, { retryMs: 0 }, { onRetry, onConnect });
      const awkward = "two\n\ndata: lines \u2028 and 杭州 🙂";
      const metadata = { big: 2n ** 64n + 1n, float: 1e20 };
      const first = await client.remember(awkward, { scope, metadata, wait: false });
      assert.deepEqual((await take(feed, 1))[0]?.node, first);

      relay.bytesLeft = 5000;
      const written = await write(scope, ...numbered(30));
      const taking = take(feed, 31);
      await eventually(() => relay.bytesLeft, 0);
      relay.stop();
      await client.forget(first.id);
      await eventually(() => onRetry.mock.callCount() > 2);
      await relay.start();
      const changes = await taking;
      assert.equal(changes.pop()?.kind, "DELETED");
      const ids = written.map(({ id }) => id);
      assert.deepEqual(changes.map(({ recordId }) => recordId).sort(), ids.sort());
      assert.equal(onConnect.mock.callCount(), 2);
    });

    test("an interrupted snapshot yields only what differs", async (t) => {
      const wanted = { snapshot: true, checkpoints: true };
      const { relay, scope, feed } = await watching(t, {}, wanted);
      const [gone, revised] = await write(scope, ...numbered(30));
      assert.ok(gone && revised);
      relay.bytesLeft = 6000;
      assert.deepEqual(await lines(feed, 3), ["SNAPSHOT 0", "SNAPSHOT 1", "SNAPSHOT 2"]);
      await eventually(() => relay.bytesLeft, 0);
      relay.stop();
      await client.forget(gone.id);
      await client.revise(revised.id, { text: "revised" });
      await relay.start();

      const rest = await take(feed, 30);
      const expected = [...numbered(30).slice(3), "revised"].map((text) => `SNAPSHOT ${text}`);
      assert.deepEqual(rest.slice(0, 28).map(line).sort(), expected.sort());
      assert.deepEqual(rest.slice(28).map(line), ["DELETED", "CHECKPOINT"]);
      assert.equal(rest[28]?.recordId, gone.id);
    });

    test("a memory that leaves the filter is removed", async (t) => {
      const { scope, feed } = await watching(t, {}, { tags: ["open"], speaker: "Ana" });
      await write(scope, "unwanted");
      const { id } = await client.remember("task", {
        scope,
        tags: ["open"],
        speaker: "Ana",
        wait: false,
      });
      await client.revise(id, { tags: [] });
      assert.deepEqual(await lines(feed, 2), ["CREATED task", "REMOVED"]);
    });

    test("an interrupted snapshot tells what left the filter from what was erased", async (t) => {
      const { relay, scope, feed } = await watching(t, {}, { snapshot: true, tags: ["open"] });
      const tasks = numbered(30).map((text) => ({ text, tags: ["open"] }));
      const [gone, closed] = await client.rememberMany(tasks, { scope, wait: false });
      assert.ok(gone && closed);
      relay.bytesLeft = 6000;
      await take(feed, 2);
      await eventually(() => relay.bytesLeft, 0);
      relay.stop();
      await client.forget(gone.id);
      await client.revise(closed.id, { tags: [] });
      await relay.start();
      const last = (await take(feed, 30)).slice(28).map(({ kind, recordId }) => [kind, recordId]);
      assert.deepEqual(last, [
        ["DELETED", gone.id],
        ["REMOVED", closed.id],
      ]);
    });

    test("a silent connection is replaced", async (t) => {
      const { relay, scope, feed } = await watching(t, { silenceMs: 1500 });
      await write(scope, "before");
      assert.deepEqual(await lines(feed, 1), ["CREATED before"]);
      relay.silence();
      await write(scope, "after");
      assert.deepEqual(await lines(feed, 1), ["CREATED after"]);
    });

    test("an expired token is renewed, or else ends it", async (t) => {
      const scope = newScope();
      const token = async (ttlSeconds: number) =>
        (await client.createToken({ scope, ttlSeconds })).secret;
      const key = t.mock.fn(() => token(600));
      key.mock.mockImplementationOnce(() => token(2));
      const { feed } = await watching(t, { key }, { scope });
      const fixed = await watching(t, { key: await token(2) }, { scope });
      const refused = assert.rejects(take(fixed.feed, 9), { code: "UNAUTHENTICATED" });
      const taking = lines(feed, 2);
      await write(scope, "before");
      await eventually(() => key.mock.callCount(), 2);
      await refused;
      await write(scope, "after");
      assert.deepEqual(await taking, ["CREATED before", "CREATED after"]);
    });

    test("a refusal, or no server at all, is thrown", async (t) => {
      const junk = await watching(t, {}, { after: "junk" });
      await assert.rejects(junk.feed.next(), { code: "BAD_CURSOR" });
      const { relay, feed } = await watching(t, { retryMs: 100 });
      relay.stop();
      await assert.rejects(feed.next(), { code: "UNAVAILABLE" });
    });

    test("a signal ends the wait, and closes the connection", async (t) => {
      const stop = new AbortController();
      const { relay, feed } = await watching(t, {}, { signal: stop.signal, checkpoints: true });
      assert.deepEqual(await lines(feed, 1), ["CHECKPOINT"]);
      const waiting = take(feed, 9);
      stop.abort();
      await assert.rejects(waiting, { name: "AbortError" });
      await eventually(relay.isIdle);
    });
  });
}

test("a slow reader renews a token that another call got, and that has expired too", async (t) => {
  const scope = newScope();
  const token = async (ttlSeconds: number) =>
    (await client.createToken({ scope, ttlSeconds })).secret;
  const expiry = (key: string) =>
    eventually(
      () => new Client({ url, key }).stats({ scope }).catch(({ code }) => code),
      "UNAUTHENTICATED",
    );
  await write(scope, "one");
  const tokens = [await token(600), await token(3), await token(2)] as const;
  const left = [...tokens];
  const watcher = new Client({ url, transport: "websocket", key: () => left.pop() ?? "" });
  const feed = watcher.watch({ scope, types: ["MEMORY"], snapshot: true, signal: t.signal });
  t.after(() => feed.return());
  assert.deepEqual(await lines(feed, 1), ["SNAPSHOT one"]);
  await expiry(tokens[2]);
  // On a slow machine the second token has expired already, and this call gets the third.
  await watcher.stats({ scope });
  await expiry(tokens[1]);
  await write(scope, "two");
  assert.match(`${await lines(feed, 1)}`, / two$/);
  assert.deepEqual(left, []);
});

test("once connected, it waits out a rate limit and a fault in the server", async (t) => {
  const [relay, scope] = [await startRelay(t), newScope()];
  const rate = { code: "LIMIT_EXCEEDED", retryAfterSeconds: 0.01 };
  const refusals: object[] = [rate];
  const watcher = new Client({
    url: relay.url,
    async fetch(...request) {
      const extensions = refusals.shift();
      return extensions
        ? Response.json({ errors: [{ message: "no", extensions }] })
        : fetch(...request);
    },
  });
  await assert.rejects(watcher.watch({ scope }).next(), rate);

  const feed = watcher.watch({ scope, types: ["MEMORY"], checkpoints: true });
  await take(feed, 1);
  refusals.push(rate, { code: "INTERNAL" });
  relay.cut();
  await write(scope, "after");
  assert.ok((await lines(feed, 2)).includes("CREATED after"));
  assert.equal(refusals.length, 0);

  refusals.push({ code: "LIMIT_EXCEEDED" });
  relay.cut();
  await assert.rejects(take(feed, 9), { code: "LIMIT_EXCEEDED", retryAfterSeconds: null });
});

test("more watches than a socket may have share a few", async (t) => {
  const [relay, scope] = [await startRelay(t), newScope()];
  const watcher = new Client({ url: relay.url, transport: "websocket" });
  await write(scope, "one");
  const feeds = numbered(120).map(() => watcher.watch({ scope, kinds: ["FACT"], snapshot: true }));
  for (const each of await Promise.all(feeds.map((feed) => lines(feed, 1)))) {
    assert.deepEqual(each, ["SNAPSHOT one"]);
  }
  assert.equal(relay.connections, 3);
  for (const feed of feeds) await feed.return();
  await eventually(relay.isIdle);
});

test("a reader that is far behind on a socket lets go of it, and misses nothing", async (t) => {
  const [relay, scope] = [await startRelay(t), newScope()];
  const configure = `mutation($scope: [String!]!) {
    configureScope(scope: $scope, settings: {extractEntities: false}) { timeZone } }`;
  await client.execute(configure, { scope });
  const watcher = new Client({ url: relay.url, transport: "websocket" });
  const feed = watcher.watch({ scope, types: ["MEMORY"], checkpoints: true });
  await take(feed, 1);
  for (const batch of ["a", "b"]) {
    await write(scope, ...numbered(300).map((n) => batch + n));
  }
  await client.forgetScope({ scope });
  await eventually(relay.isIdle);

  await write(scope, "last");
  const seen = [];
  for await (const change of feed) {
    if (line(change) === "CREATED last") break;
    if (change.recordId) seen.push(`${change.kind} ${change.recordId}`);
  }
  assert.deepEqual([seen.length, new Set(seen).size], [1200, 1200]);
});
