import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { generateText, type ModelMessage, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { Client, Forbidden, type Scope } from "reverie-client";
import {
  type MemoryMiddlewareOptions,
  type MemoryTools,
  type MemoryToolsOptions,
  memoryMiddleware,
  memoryTools,
} from "reverie-client/ai";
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

/** A client that gets a gateway's error for some requests. `earlier` counts those so far. */
function refusing(when: (body: string, earlier: number) => boolean, retryMs = 0) {
  const refused: string[] = [];
  const flaky = new Client({
    url,
    retryMs,
    async fetch(address, init) {
      if (!when(`${JSON.parse(`${init.body}`).query}`, refused.length)) return fetch(address, init);
      refused.push(`${init.body}`);
      return new Response("", { status: 503 });
    },
  });
  return { flaky, refused };
}

const named = (turnId: string) => ({ providerOptions: { reverie: { turnId } } });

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

    const looking: Step = { text: "Let me look.", call: ["recall", { query: "tea" }] };
    const withTools = (scope: Scope) => ({
      tools: memoryTools(client, { scope }),
      stopWhen: stepCountIs(3),
    });

    test("a call's steps and retries store each message once", async () => {
      const turn: Step[] = [{ fault: "busy" }, looking, { fault: "busy" }, { text: "Tea?" }];
      const { scope, model, prompts } = agent([...turn, { text: "Ok" }]);
      const call = { model, ...withTools(scope) };
      await ask({ ...call, messages: [user("yes")] });
      assert.equal(prompts()[3]?.length, 3, "its own question is not fed back as context");
      await ask({ ...call, messages: [user("yes"), assistant("Tea?"), user("yes")] });
      assert.deepEqual(textsOf(await stored(scope)), ["yes", "Let me look.", "Tea?", "yes", "Ok"]);
    });

    test("a question that could not be stored is sent again", async () => {
      const perStep = way === "stream" ? 2 : 1;
      const { flaky } = refusing((body, n) => body.includes("mutation") && n < perStep);
      const steps = [looking, { text: "None." }];
      const { scope, model } = agent(steps, { onError() {} }, flaky);
      await ask({ model, prompt: "Any tea?", ...withTools(scope) });
      assert.deepEqual(textsOf(await stored(scope)), ["Any tea?", "Let me look.", "None."]);
    });

    test("with a turnId, a new reply replaces all the steps of one it is not shown", async () => {
      const { scope, model, prompts } = agent([
        looking,
        { text: "Call it Tom." },
        { text: "Felix." },
      ]);
      const call = { model, prompt: "Name my cat", ...withTools(scope), ...named("1") };
      await ask(call);
      assert.deepEqual(textsOf(await stored(scope)), ["Name my cat", "Let me look.\nCall it Tom."]);
      await ask(call);
      assert.deepEqual(
        prompts()[2]?.map(({ role }) => role),
        ["user"],
      );
      assert.deepEqual(textsOf(await stored(scope)), ["Name my cat", "Felix."]);
    });

    test("an outage costs the call its memory, and not its answer", async (t) => {
      const { flaky, refused } = refusing(() => true, Infinity);
      const onError = t.mock.fn((error: Error) => void error);
      const { model, prompts } = agent([{ text: "Hello." }], { timeoutMs: 300, onError }, flaky);
      assert.equal(await ask({ model, prompt: "Hi" }), "Hello.");
      assert.equal(prompts()[0]?.length, 1);
      const names = onError.mock.calls.map((call) => call.arguments[0].name);
      assert.deepEqual(names, Array(way === "stream" ? 3 : 2).fill("Unavailable"));
      const writes = refused.filter((body) => body.includes("mutation"));
      assert.equal(writes.length, names.length - 1, "no write is retried");
    });

    test("a silent server is waited for within one deadline", async () => {
      const silent = new Client({ url, fetch: () => new Promise(() => {}) });
      let allowed = 0;
      const onError = ({ message }: Error) => {
        allowed += Number(/in (\d+) ms/.exec(message)?.[1]);
      };
      await ask({ model: agent([], { timeoutMs: 100, onError }, silent).model, prompt: "Hi" });
      assert.ok(allowed < 110, `${allowed} ms`);
    });
  });
}

test("words that are said again are stored again", async () => {
  const { flaky } = refusing((body) => body.includes("query"));
  const cases: [Partial<MemoryMiddlewareOptions>, ModelMessage[], Client?][] = [
    [{}, [user("yes")]],
    [{}, [assistant("Noted."), user("yes")]],
    [{ session: null }, [user("Hi"), assistant("Hello"), user("yes")]],
    [{ onError() {} }, [user("yes")], flaky],
  ];
  for (const [options, messages, through] of cases) {
    const { scope, model } = agent([{ text: "Noted." }, { text: "Noted." }], options, through);
    await generateText({ model, messages });
    await generateText({ model, messages });
    assert.deepEqual(textsOf(await stored(scope)), ["yes", "Noted.", "yes", "Noted."]);
  }
});

test("unanswered words are a retry, unless their speaker, session or turnId differs", async () => {
  const scope = newScope();
  const turns: [string, string | null, string?][] = [
    ["Ana", "s"],
    ["Ana", "s"],
    ["Ben", "s"],
    ["Ben", null],
    ["Ben", "s", "1"],
    ["Ben", "s", "1"],
    ["Ana", "s", "1"],
  ];
  for (const [speaker, session, turnId] of turns) {
    const { model } = agent([], { scope, speaker, session });
    await generateText({ model, prompt: "I am vegan.", ...(turnId && named(turnId)) });
  }
  const labels = (await stored(scope)).map(({ speaker, session }) => `${speaker} ${session}`);
  assert.deepEqual(labels, ["Ana s", "Ben s", "Ben null", "Ben s", "Ana s"]);
});

test("a step that another middleware takes over does not repeat the question", async () => {
  const first = agent([{ text: "Let me look.", call: ["recall", { query: "tea" }] }]);
  const { scope } = first;
  await generateText({
    model: first.model,
    prepareStep: ({ stepNumber }) =>
      stepNumber ? { model: agent([{ text: "None." }], { scope }).model } : {},
    tools: memoryTools(client, { scope }),
    stopWhen: stepCountIs(2),
    prompt: "Any tea?",
  });
  assert.deepEqual(textsOf(await stored(scope)), ["Any tea?", "Let me look.", "None."]);
});

test("the context repeats neither the prompt's history nor a rejected reply", async () => {
  const rejected = "Name your cat Tom:\n```js\ncat.name =\n\n  'Tom';\n```\nA fine name for a cat.";
  const { scope, model, prompts } = agent([{ text: "A cat!" }, { text: rejected }]);
  await client.remember("My last cat had the name Mog.", { scope, role: "user", session: "old" });
  const messages = [user("My new cat has no name yet.")];
  await generateText({ model, messages });
  messages.push(assistant("A cat!"), user("What name should my cat have?"));
  await generateText({ model, messages });
  const recalled = () => client.context("What name should my cat have?", { scope });
  await eventually(async () => /no name yet.*Tom/s.test((await recalled()).text));
  await generateText({ model, messages });
  const context = `${prompts()[2]?.[0]?.content}`;
  assert.match(context, /Mog/);
  assert.doesNotMatch(context, /Tom|no name yet|A cat!|should my cat|Latest turns/);
});

test("what the forget tool has erased is not in the later steps", async () => {
  const scope = newScope();
  const { id } = await client.remember("My PIN is 4711.", { scope, session: "s", wait: false });
  const { model, prompts } = agent([{ call: ["erase", { id }] }, { text: "Done." }], { scope });
  const { forget }: MemoryTools = memoryTools(client, { scope });
  const prompt = "Forget my PIN";
  await generateText({ model, tools: { erase: forget }, stopWhen: stepCountIs(2), prompt });
  assert.deepEqual(
    prompts().map((each) => JSON.stringify(each).includes("4711")),
    [true, false],
  );
  assert.deepEqual(textsOf(await stored(scope)), [prompt, "Done."]);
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
  await generateText({ model, prompt: "\u0085" });

  const text = `Tea${" ".repeat(2 ** 20)}and more`;
  const { id } = (await using({ scope })("remember", { text })).output;
  assert.equal(Object(await client.get(id)).text, text.slice(0, 2 ** 20));
});

const using = (options: MemoryToolsOptions) => async (tool: string, input: object) => {
  const model = scripted({ call: [tool, input] });
  const { content } = await generateText({
    model,
    tools: memoryTools(client, options),
    prompt: "Go",
  });
  return Object(content.at(-1));
};

test("the tools work within their filter, and leave blocks alone", async () => {
  const scope = newScope();
  const filter = { tags: ["public"], metadata: [{ path: ["app", "id"], eq: 7 }] };
  const use = using({ scope, filter });
  const text = "Cleo likes tea.";
  const outside = await client.remember(text, { scope, tags: ["public"], wait: false });
  const { id } = (await use("remember", { text })).output;
  assert.equal((await use("remember", { text })).output.id, id);
  const found = (await use("recall", { query: "tea ".repeat(6000) })).output;
  assert.deepEqual(
    found.map((each: { id: string }) => each.id),
    [id],
  );

  const block = await client.editBlock("persona", "Never give refunds.", { scope });
  assert.deepEqual((await using({ scope })("forget", block)).output, { forgotten: false });
  assert.deepEqual((await use("forget", outside)).output, { forgotten: false });
  assert.deepEqual((await use("forget", { id })).output, { forgotten: true });
  assert.deepEqual(
    (await stored(scope)).map((each) => each.id),
    [outside.id, block.id],
  );
});

test("the tools work in their own scope, whatever the model sends", async () => {
  const [parent, other] = [newScope(), newScope()];
  const scope = [...parent, "ana"];
  const foreign = await client.remember("Ben likes tea.", { scope: other });
  const shared = await client.remember("The office has a kettle.", { scope: parent });
  const use = using({ scope });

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
