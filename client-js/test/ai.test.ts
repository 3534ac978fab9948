import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, type ModelMessage, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { Client, Forbidden } from "reverie-client";
import { type MemoryMiddlewareOptions, memoryMiddleware, memoryTools } from "reverie-client/ai";
import { type Step, scripted } from "./models.js";
import { client, eventually, newScope, startRelay, stored, textsOf, url } from "./support.js";

function agent(steps: Step[], options: Partial<MemoryMiddlewareOptions> = {}, through = client) {
  const { scope = newScope() } = options;
  const mock = scripted(...steps);
  const middleware = memoryMiddleware(through, { scope, session: "s", ...options });
  return {
    scope,
    model: wrapLanguageModel({ model: mock, middleware }),
    prompts: () => [...mock.doGenerateCalls, ...mock.doStreamCalls].map(({ prompt }) => prompt),
    said: async () => (await stored(scope)).map(({ role, text }) => `${role}: ${text}`),
  };
}

type Call = Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0];
const user = (content: string): ModelMessage => ({ role: "user", content });
const assistant = (content: string): ModelMessage => ({ role: "assistant", content });
const ways = {
  generate: async (call: Call) => (await generateText(call)).text,
  stream: async (call: Call) => streamText(call).text,
};

for (const [way, ask] of Object.entries(ways)) {
  describe(way, () => {
    test("context goes in after the instructions, and the turn is remembered", async () => {
      const { scope, model, prompts, said } = agent([{ text: "Try the soup." }], {
        speaker: "Ana",
      });
      await client.remember("Ana is allergic to peanuts.", { scope });
      assert.equal(await ask({ model, system: "Be brief.", prompt: "Dinner?" }), "Try the soup.");

      const [instructions, context, question] = prompts()[0] ?? [];
      assert.deepEqual([instructions?.content, question?.role], ["Be brief.", "user"]);
      assert.match(`${context?.role} ${context?.content}`, /^system .*allergic to peanuts/s);
      assert.deepEqual((await said()).slice(1), ["user: Dinner?", "assistant: Try the soup."]);
      const [, ...turn] = await stored(scope);
      const labels = turn.map(({ kind, session, speaker }) => `${kind} ${session} ${speaker}`);
      assert.deepEqual(labels, ["MESSAGE s Ana", "MESSAGE s null"]);
    });

    test("steps, retries and a resent history store each message once", async () => {
      const looking: Step = { text: "Let me look.", call: ["recall", { query: "tea" }] };
      const turn: Step[] = [{ fault: "busy" }, looking, { fault: "busy" }, { text: "Tea?" }];
      const { scope, model, prompts } = agent([
        ...turn,
        ...turn,
        { text: "Sure?" },
        { text: "Ok" },
      ]);
      const call = { model, tools: memoryTools(client, { scope }), stopWhen: stepCountIs(3) };
      const messages = [user("yes")];
      await ask({ ...call, messages, system: "It is 10:00." });
      assert.equal(prompts()[3]?.length, 4, "its own question is not fed back as context");
      await ask({ ...call, messages, system: "It is 10:01." });
      for (const reply of ["Tea?", "Sure?"]) {
        messages.push(assistant(reply), user("yes"));
        await ask({ ...call, messages });
      }
      const texts = ["yes", "Let me look.", "Tea?", "yes", "Sure?", "yes", "Ok"];
      assert.deepEqual(textsOf(await stored(scope)), texts);
    });

    test("an outage costs the call its memory, and not its answer", async (t) => {
      const [relay, onError] = [await startRelay(t), t.mock.fn((error: Error) => void error)];
      relay.stop();
      const down = new Client({ url: relay.url });
      const { model, prompts } = agent([{ text: "Hello." }], { timeoutMs: 50, onError }, down);
      assert.equal(await ask({ model, prompt: "Hi" }), "Hello.");
      assert.equal(prompts()[0]?.length, 1);
      const names = onError.mock.calls.map((call) => call.arguments[0].name);
      assert.deepEqual(new Set(names), new Set(["Unavailable"]));
      assert.equal(names.length, way === "stream" ? 3 : 2);
    });
  });
}

test("with no history, the same words are a repeat only if nothing came between", async () => {
  const { scope, model } = agent([]);
  for (const prompt of ["Rome", "Rome", "Oslo", "Rome", "Rome"])
    await generateText({ model, prompt });
  assert.deepEqual(textsOf(await stored(scope)), ["Rome", "Oslo", "Rome"]);

  for (const turnId of ["1", "2", "1"]) {
    await generateText({ model, prompt: "Rome", providerOptions: { reverie: { turnId } } });
  }
  await generateText({ model: agent([], { scope, session: "other" }).model, prompt: "Rome" });
  assert.equal((await stored(scope)).length, 6);
});

test("of an aborted or broken stream, only the question is kept", async () => {
  const steps: Step[] = [
    { text: "Half an", fault: "stall" },
    { text: "Half an", fault: "error" },
    { text: "Whole." },
  ];
  const { model, said } = agent(steps);
  const stop = new AbortController();
  const messages = [user("First")];
  for await (const _ of streamText({ model, messages, abortSignal: stop.signal }).textStream) {
    stop.abort();
  }
  await eventually(said, ["user: First"]);
  await streamText({ model, messages, onError() {} }).consumeStream();
  await streamText({ model, messages: [...messages, user("Second")] }).consumeStream();
  assert.deepEqual(await said(), ["user: First", "user: Second", "assistant: Whole."]);
});

test("a wrong key fails before the model is called, and so can an outage", async (t) => {
  const scope = newScope();
  const reader = new Client({ url, key: (await client.createToken({ scope })).secret });
  const elsewhere = agent([], {}, reader);
  await assert.rejects(generateText({ model: elsewhere.model, prompt: "Hi" }), Forbidden);
  assert.deepEqual(elsewhere.prompts(), []);

  const onError = (error: Error) => Promise.reject(error);
  const reading = agent([{ text: "Hello." }], { scope, remember: false, onError }, reader);
  assert.equal((await generateText({ model: reading.model, prompt: "Hi" })).text, "Hello.");

  const relay = await startRelay(t);
  relay.stop();
  const strict = agent([], { timeoutMs: 50, onError }, new Client({ url: relay.url }));
  await assert.rejects(generateText({ model: strict.model, prompt: "Hi" }), {
    code: "UNAVAILABLE",
  });
});

test("a message that is longer than a query, or has half a character, still works", async () => {
  const { model, scope } = agent([{ text: "Ok" }], { onError: assert.ifError });
  const long = "🙂".repeat(21_000);
  await generateText({ model, prompt: `\ud83d${long}` });
  assert.deepEqual(textsOf(await stored(scope)), [`\ufffd${long}`, "Ok"]);
});

test("the tools work in their own scope, whatever the model sends", async () => {
  const [parent, other] = [newScope(), newScope()];
  const scope = [...parent, "ana"];
  const foreign = await client.remember("Ben likes tea.", { scope: other });
  const shared = await client.remember("The office has a kettle.", { scope: parent });
  async function use(tool: string, input: object) {
    const model = scripted({ call: [tool, input] });
    const tools = memoryTools(client, { scope });
    const { content } = await generateText({ model, tools, prompt: "Go" });
    return Object(content.at(-1));
  }

  const { id } = (await use("remember", { text: "Ana likes tea.", scope: other })).output;
  assert.deepEqual(textsOf(await stored(scope)), ["Ana likes tea."]);
  const found = await use("recall", { query: "Who likes tea?", scope: other, reach: "EXACT" });
  assert.equal(found.output[0].id, id);
  assert.ok(!textsOf(found.output).includes(foreign.text));
  assert.equal((await use("remember", { text: 7 })).type, "tool-error");

  for (const kept of [foreign, shared]) {
    assert.deepEqual((await use("forget", { id: kept.id })).output, { forgotten: false });
    assert.ok(await client.get(kept.id));
  }
  assert.deepEqual((await use("forget", { id })).output, { forgotten: true });
  assert.deepEqual(await stored(scope), []);
});
