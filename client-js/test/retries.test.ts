import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, Unauthenticated, Unavailable } from "reverie-client";
import { client, eventually, newScope, startRelay, stored, textsOf, url } from "./support.js";

/** A client whose first request is carried out, but gets a gateway's error for an answer. */
function losingAnAnswer() {
  let isFirst = true;
  return new Client({
    url,
    async fetch(...request) {
      const response = await fetch(...request);
      if (!isFirst) return response;
      isFirst = false;
      assert.equal((await response.json()).errors, undefined);
      return new Response("Bad gateway", { status: 502 });
    },
  });
}

test("after a lost answer, only what is safe is sent again", async () => {
  const scope = newScope();
  const { id } = await client.remember("A fact", { scope, wait: false });
  const steps = await client.rememberProcedure("Pay", ["Tap"], { scope });
  type Call = (client: Client) => Promise<unknown>;
  const once: Call[] = [
    (c) => c.revise(id, { text: "B", ifRevision: 1 }),
    (c) => c.editBlock("b", "Once", { scope, edit: "APPEND" }),
    (c) => c.editBlock("c", "New", { scope, ifRevision: 0 }),
    (c) => c.remind("Keyless", { scope, onEvent: "x" }),
    (c) => c.fireEvent("y", { scope }),
    (c) => c.rememberProcedure("Pay", ["Tap"], { scope }),
    (c) => c.recordOutcome(steps.id, { success: true }),
    (c) => c.giveFeedback(id, "CONFIRM"),
    (c) => c.markUsed(id, { scope }),
    (c) => c.consolidate({ scope }),
    (c) => c.execute("mutation { forget(ids: []) { count } }"),
  ];
  const again: Call[] = [
    (c) => c.remember("Hello", { scope, role: "user", wait: false }),
    (c) => c.appendEvents("s", [{ data: 1 }], { scope }),
    (c) => c.revise(id, { text: "C" }),
    (c) => c.editBlock("c", "Replaced", { scope }),
    (c) => c.remind("Keyed", { scope, onEvent: "x", key: "k" }),
    (c) => c.consolidate({ scope, dryRun: true }),
    (c) => c.execute("{ __typename }"),
    (c) => c.forget(id),
  ];
  for (const call of once) await assert.rejects(call(losingAnAnswer()), Unavailable, `${call}`);
  for (const call of again) await call(losingAnAnswer());

  assert.deepEqual(textsOf(await stored(scope)), [steps.text, "Once", "Replaced", "Hello"]);
  assert.equal((await client.sessionLog("s", { scope }))?.eventCount, 1);
  assert.deepEqual(textsOf((await client.reminders({ scope })).nodes), ["Keyed", "Keyless"]);
});

test("an erasure that was repeated says that its ids are incomplete", async () => {
  const { id } = await client.remember("A fact", { scope: newScope(), wait: false });
  assert.deepEqual(await losingAnAnswer().forget(id), { count: 0, ids: [], truncated: true });
  assert.equal((await client.forget(id)).truncated, false);
});

test("any call is sent again if it could not connect, for as long as retryMs", async (t) => {
  const [relay, scope] = [await startRelay(t), newScope()];
  relay.stop();
  await assert.rejects(new Client({ url: relay.url, retryMs: 100 }).stats({ scope }), Unavailable);

  const counted = t.mock.fn(fetch);
  const patient = new Client({ url: relay.url, fetch: counted });
  const appending = patient.editBlock("b", "Once", { scope, edit: "APPEND" });
  await eventually(() => counted.mock.callCount() > 1);
  await relay.start();
  assert.equal((await appending).text, "Once");
});

test("a silent server is given up on, by the timeout or by a signal", async (t) => {
  const [relay, scope] = [await startRelay(t), newScope()];
  relay.bytesLeft = 0;
  const hasty = new Client({ url: relay.url, timeoutMs: 50, retryMs: 0 });
  await assert.rejects(hasty.stats({ scope }), { code: "UNAVAILABLE", message: /in 50 ms/ });

  const patient = new Client({ url: relay.url, retryMs: Infinity });
  const late = { name: "TimeoutError" };
  await assert.rejects(patient.stats({ scope, signal: AbortSignal.timeout(50) }), late);
  relay.stop();
  await assert.rejects(patient.stats({ scope, signal: AbortSignal.timeout(200) }), late);
  const signal = AbortSignal.abort();
  await assert.rejects(client.remember("Never", { scope, signal }), { name: "AbortError" });
  assert.deepEqual(await stored(scope), []);
});

test("an expired token is renewed once for all calls, even if that fails at first", async (t) => {
  const scope = newScope();
  const token = async (ttlSeconds: number) =>
    (await client.createToken({ scope, role: "WRITE", ttlSeconds })).secret;
  const brief = await token(1);
  const fixed = new Client({ url, key: brief });
  await eventually(() => fixed.stats({ scope }).catch(({ code }) => code), "UNAUTHENTICATED");

  const key = t.mock.fn(() => token(600));
  key.mock.mockImplementationOnce(async () => brief, 0);
  key.mock.mockImplementationOnce(() => Promise.reject(new Error("the backend is down")), 1);
  const renewing = new Client({ url, key });
  await Promise.all([1, 2, 3].map(() => renewing.editBlock("b", "x", { scope, edit: "APPEND" })));
  assert.deepEqual(textsOf(await stored(scope)), ["x\nx\nx"]);
  assert.equal(key.mock.callCount(), 3);

  const useless = t.mock.fn(() => brief);
  await assert.rejects(new Client({ url, key: useless }).stats({ scope }), Unauthenticated);
  assert.equal(useless.mock.callCount(), 2);
});
