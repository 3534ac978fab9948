import assert from "node:assert/strict";
import { test } from "node:test";
import * as reverie from "reverie-client";
import { client, newScope, stored, textsOf, url } from "./support.js";

const { BadInput, Client } = reverie;

test("memories are written, read, revised and erased", async () => {
  const scope = newScope();
  const occurredAt = new Date("2020-05-01T10:00:00Z");
  const nuts = await client.remember("Ana is allergic to peanuts.", { scope, occurredAt });
  assert.equal(new Date(nuts.occurredAt).getTime(), occurredAt.getTime());
  await client.rememberMany(["Ana sails.", { text: "Ana sings.", tags: ["music"] }], { scope });
  assert.equal((await client.recall("What must Ana not eat?", { scope }))[0]?.memory.id, nuts.id);

  const page = await client.memories({ scope, first: 2 });
  const rest = await client.memories({ scope, after: page.nextCursor });
  assert.deepEqual(textsOf(page.nodes), ["Ana sings.", "Ana sails."]);
  assert.deepEqual([textsOf(rest.nodes), rest.nextCursor], [[nuts.text], null]);
  const back = await client.memories({
    scope,
    last: 1,
    before: rest.previousCursor,
    totalCount: true,
  });
  assert.deepEqual([textsOf(back.nodes), back.totalCount], [["Ana sails."], 3]);
  assert.deepEqual([page.previousCursor, page.totalCount], [null, null]);

  const revised = await client.revise(nuts.id, { tags: ["health"], ifRevision: 1 });
  assert.deepEqual([revised.text, revised.tags], [nuts.text, ["health"]]);
  assert.deepEqual(await client.get(nuts.id), { ...revised, episodeId: null });
  assert.deepEqual((await client.revise(nuts.id, { tags: null })).tags, []);

  await client.editBlock("user", "Vegetarian.", { scope });
  await client.editBlock("user", "Tall.", { scope, edit: "APPEND" });
  assert.match((await client.context(null, { scope })).text, /Vegetarian\. Tall\./);
  assert.deepEqual(textsOf((await client.profile({ scope })).blocks), ["Vegetarian.\nTall."]);

  const { count, ids, truncated } = await client.forget(nuts.id);
  assert.deepEqual([count, ids.includes(nuts.id), truncated], [1, true, false]);
  assert.equal(await client.get(nuts.id), null);
  assert.equal((await client.forgetMemories({ scope, filter: { tags: ["music"] } })).count, 1);
  await client.remember("Below.", { scope: [...scope, "a/b"], wait: false });
  assert.deepEqual((await client.scopes({ scope })).nodes[0]?.path, [...scope, "a/b"]);
  assert.equal((await client.stats({ scope })).memories, 2);
  assert.equal((await client.forgetScope({ scope, revokeKeys: true })).count, 3);
});

test("the graph", async () => {
  const scope = newScope();
  const ana = await client.upsertEntity("Ana Berg", { scope, type: "person" });
  const oslo = await client.upsertEntity("Oslo", { scope, aliases: ["Christiania"] });
  const lives = await client.relate(ana.id, "lives_in", oslo.id, { scope, exclusive: true });
  assert.equal(lives.object?.name, "Oslo");
  assert.equal((await client.entities({ scope, name: "Chris" })).nodes[0]?.id, oslo.id);
  assert.equal((await client.entities({ scope, search: "berg" })).nodes[0]?.id, ana.id);
  assert.deepEqual((await client.relations({ scope, subjectId: ana.id })).nodes, [lives]);
  assert.deepEqual((await client.relations({ scope, excludePredicates: "lives_in" })).nodes, []);
  assert.equal((await client.graph({ scope, around: ana.id })).relations[0]?.id, lives.id);
  assert.ok((await client.endRelation(lives.id)).validTo);
  assert.deepEqual((await client.relations({ scope })).nodes, []);
});

test("reminders, procedures and feedback", async () => {
  const scope = newScope();
  const reminder = await client.remind("Offer an upgrade.", { scope, onEvent: "check-in" });
  assert.deepEqual(await client.get(reminder.id), reminder);
  assert.equal((await client.fireEvent("check-in", { scope }))[0]?.state, "FIRED");
  assert.equal((await client.reminders({ scope, state: "FIRED" })).nodes[0]?.id, reminder.id);

  const { id } = await client.rememberProcedure("Book a flight", ["Pick", "Pay"], { scope });
  assert.equal((await client.recordOutcome(id, { success: false })).procedure?.failures, 1);
  const [found] = await client.procedures("book a flight", { scope });
  assert.deepEqual(found?.procedure?.steps, ["Pick", "Pay"]);

  const fact = await client.remember("Ana has a cat.", { scope });
  const corrected = await client.giveFeedback(fact.id, "CORRECT", { text: "Ana has a dog." });
  assert.equal(corrected.text, "Ana has a dog.");
  assert.equal((await client.markUsed([corrected.id], { scope }))[0]?.id, corrected.id);
  assert.equal((await client.resolveConflict(corrected.id)).id, corrected.id);
  assert.ok((await client.consolidate({ scope, dryRun: true })).reviewed > 0);
});

test("sessions", async () => {
  const [scope, session] = [newScope(), "monday"];
  const turns = Array.from({ length: 12 }, (_, n) => `On day ${n} we walked along the old canal.`);
  await client.rememberMany(
    turns.map((text) => ({ text, session, role: "user" })),
    { scope },
  );
  const [[episode], [message]] = [
    (await client.episodes({ scope, session })).nodes,
    await stored(scope),
  ];
  assert.ok(episode && message && !("episodeId" in message));
  assert.equal(episode.messageCount, 12);
  assert.deepEqual(await client.get(message.id), { ...message, episodeId: episode.id });
  assert.ok((await client.sessionWindow(session, { scope, maxTokens: 160 })).needsCompaction);
  assert.equal((await client.compactSession(session, { scope, maxTokens: 160 })).turnsOmitted, 0);

  const changes = { state: { set: { step: 1 } }, scopeStates: [{ scope, set: { plan: "a" } }] };
  const { log } = await client.appendEvents(session, [{ data: "hi" }], { scope, ...changes });
  assert.deepEqual([log.session, log.state], [session, { step: 1 }]);
  assert.deepEqual(await client.get(log.id), log);
  assert.deepEqual(await client.sessionLog(session, { scope }), log);
  assert.deepEqual((await client.sessionLogs({ scope })).nodes, [log]);
  assert.equal((await client.sessionEvents(log.id)).nodes[0]?.data, "hi");
  assert.deepEqual((await client.scopeState({ scope }))?.state, { plan: "a" });
});

test("integers stay exact, and floats stay floats", async () => {
  const scope = newScope();
  const numbers = [2n ** 53n + 1n, -(2n ** 70n), 2 ** 53 - 1, 2 ** 53, 1e20, 1e300, 0.1 + 0.2];
  const metadata = { numbers, id: 2n ** 63n - 1n, text: ":9007199254740993", ["__proto__"]: [1] };
  assert.deepEqual(
    (await client.remember("A", { scope, metadata, wait: false })).metadata,
    metadata,
  );
  const matching = async (eq: bigint) =>
    (await client.memories({ scope, filter: { metadata: [{ path: ["id"], eq }] } })).nodes.length;
  assert.deepEqual([await matching(metadata.id), await matching(metadata.id - 1n)], [1, 0]);

  const events = numbers.map((data) => ({ data }));
  const { log } = await client.appendEvents("s", events, { scope });
  const { nodes } = await client.sessionEvents(log.id);
  assert.deepEqual(
    nodes.map(({ data }) => data),
    numbers,
  );
  const query = "query($id: ID!) { node(id: $id) { ... on Memory { metadata } } }";
  const id = (await stored(scope))[0]?.id;
  assert.deepEqual(await client.execute(query, { id }), { node: { metadata } });
});

test("each error has its class and its code", async () => {
  const scope = newScope();
  const { id } = await client.remember("A", { scope, wait: false });
  const { secret } = await client.createToken({ scope });
  const cases = [
    [BadInput, "BAD_INPUT", () => client.remember(" ", { scope })],
    [BadInput, "BAD_INPUT", () => client.execute("{ nothing }")],
    [reverie.NotFound, "NOT_FOUND", () => client.sessionEvents(id)],
    [reverie.Conflict, "CONFLICT", () => client.revise(id, { text: "B", ifRevision: 7 })],
    [reverie.LimitExceeded, "LIMIT_EXCEEDED", () => client.memories({ scope, first: 101 })],
    [reverie.BadCursor, "BAD_CURSOR", () => client.memories({ scope, after: "junk" })],
    [reverie.Forbidden, "FORBIDDEN", () => new Client({ url, key: secret }).forget(id)],
    [
      reverie.Unauthenticated,
      "UNAUTHENTICATED",
      () => new Client({ url, key: `${secret}x` }).get(id),
    ],
    [reverie.ReverieError, null, () => new Client({ url: `${url}/elsewhere` }).get(id)],
  ] as const;
  for (const [Class, code, call] of cases) {
    await assert.rejects(call, { constructor: Class, name: Class.name, code });
  }
});

test("what would be sent as something else is refused", async () => {
  const scope = newScope();
  const circle: Record<string, unknown> = {};
  circle.self = circle;
  for (const value of [NaN, Infinity, new Date(NaN), new Map([[1, 2]]), () => 1, circle]) {
    await assert.rejects(client.remember("A", { scope, metadata: { value } }), BadInput);
  }
  await client.remember("Kept", { scope, wait: false });
  for (const filter of [{ session: undefined }, { metadata: [{ path: ["a"], eq: undefined }] }]) {
    const erasing = client.forgetMemories({ scope, filter: { kinds: ["FACT"], ...filter } });
    await assert.rejects(erasing, /cannot be undefined/);
  }
  // @ts-expect-error The option is misspelled.
  await assert.rejects(client.recall("A", { scope, filtr: {} }), /filtr: there is no such option/);
  assert.deepEqual(textsOf(await stored(scope)), ["Kept"]);
});

test("a method without its arguments rejects with BadInput", async () => {
  const names = Object.getOwnPropertyNames(Client.prototype).filter(
    (each) => each !== "constructor",
  );
  for (const name of names) {
    for (const given of [[], [null, null, null, null]]) {
      const called = Object(client)[name](...given);
      await assert.rejects(name === "watch" ? called.next() : called, BadInput, name);
    }
  }
  for (const name of ["remember", "remind", "upsertEntity", "recall"]) {
    await assert.rejects(Object(client)[name]("x"), { code: "BAD_INPUT", message: /scope/ });
  }
});

test("settings are checked, and no secret is quoted", async () => {
  const bad = [{ url: "127.0.0.1" }, { url: "http://a:secret@127.0.0.1" }, { key: "secret\nb" }];
  for (const options of [...bad, { timeoutMs: 0 }, { retryMs: NaN }]) {
    const refused = (error: Error) => error instanceof BadInput && !/secret/.test(error.message);
    assert.throws(() => new Client({ url, ...options }), refused);
  }
  const patient = new Client({ url: `${url}/graphql/`, timeoutMs: Infinity });
  assert.deepEqual(await patient.execute("{ __typename }"), { __typename: "Query" });
});
