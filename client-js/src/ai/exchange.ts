import { Client } from "../client.js";
import { variablesFor } from "../document.js";
import { BadInput, Forbidden, ReverieError, Unauthenticated, Unavailable } from "../errors.js";
import * as documents from "../generated/documents.js";
import type { ContextVariables } from "../generated/types.js";
import { randomKey } from "../inputs.js";
import { within } from "../transport/time.js";
import type { Memory, MemoryInput } from "../types.js";
import { textWithout } from "./context.js";
import { cutQuery, cutText } from "./text.js";
import type { Turn } from "./turn.js";

const MISCONFIGURED = [BadInput, Forbidden, Unauthenticated];
// How much of a step's remaining time each may use, so that the last write still gets a try.
const SHARE = { read: 0.8, question: 0.5, reply: 1, afterFailure: 0.2 };

export interface Settings {
  reading: Omit<ContextVariables, "query">;
  speaker: string | null;
  remember: boolean;
  timeoutMs: number;
  onError: (error: ReverieError) => void | Promise<void>;
}

/** One call's reads and writes, over all its steps. */
export class Exchange {
  context = "";
  readonly #client: Client;
  readonly #settings: Settings;
  /** Begins each of its messages' keys, which make it safe to send one again. */
  readonly #prefix: string;
  #turn: Turn;
  #unstored: MemoryInput[];
  #hasRead = false;
  #isFailing = false;
  #leftMs = 0;

  constructor(client: Client, settings: Settings, turn: Turn) {
    this.#client = client;
    this.#settings = settings;
    this.#turn = turn;
    this.#prefix = `ai:${turn.id}:${turn.isNamed ? "" : `${randomKey()}:`}`;
    this.#unstored = turn.asked.map((text, n) => this.#message(`user:${n}`, "user", text));
  }

  /** Later steps keep the context, and so a provider's cache, unless a memory has been erased. */
  async beginStep(turn: Turn, signal: AbortSignal | undefined): Promise<void> {
    const { timeoutMs, onError } = this.#settings;
    if (turn.forgotten > this.#turn.forgotten) this.#hasRead = false;
    this.#turn = turn;
    this.#leftMs = timeoutMs * (this.#isFailing ? SHARE.afterFailure : 1);
    if (this.#hasRead) return;
    this.context = "";
    try {
      await this.#inTime(SHARE.read, signal, (limited) => this.#read(limited));
    } catch (error) {
      const isMisconfigured = MISCONFIGURED.some((each) => error instanceof each);
      if (isMisconfigured || !(error instanceof ReverieError)) throw error;
      await onError(error);
    }
    this.#hasRead = true;
  }

  storeQuestion(): Promise<void> {
    return this.#store([], SHARE.question);
  }

  /** A named turn has one reply, so that answering it again replaces all the earlier steps. */
  storeReply(reply: string): Promise<void> {
    const { isNamed, answered } = this.#turn;
    const text = cutText(reply) && cutText([...(isNamed ? answered : []), reply].join("\n"));
    const name = isNamed ? "reply" : `reply:${answered.length}`;
    return this.#store(text ? [this.#message(name, "assistant", text)] : [], SHARE.reply);
  }

  async #read(signal: AbortSignal): Promise<void> {
    const { reading } = this.#settings;
    const { id, history, asked } = this.#turn;
    const session = history.length ? null : reading.session;
    const [context, stored] = await Promise.all([
      this.#client.context(cutQuery(asked.join("\n")) || null, { ...reading, session, signal }),
      this.#countStored(signal),
    ]);
    // After the same history, an earlier answer to the same question is one that was rejected.
    const own = history.length ? `ai:${id}:` : this.#prefix;
    const isInHistory = (each: Memory) => this.#isOfSession(each) && history.includes(each.text);
    this.context = textWithout(context, (each) => each.key?.startsWith(own) || isInHistory(each));
    this.#unstored = this.#unstored.slice(stored);
  }

  /** How many of the user's messages an earlier request stored, and left without its last reply. */
  async #countStored(signal: AbortSignal): Promise<number> {
    const { reading, speaker, remember } = this.#settings;
    const { asked, isNamed, toolCallId } = this.#turn;
    const candidates = isNamed ? asked.slice(0, -1) : asked;
    if (!remember || !candidates.length || this.#unstored.length < asked.length) return 0;
    const { scope, session } = reading;
    // After a tool call, that step's text may have been stored since.
    const filter = { session, kinds: ["MESSAGE" as const], ...(toolCallId && { role: "user" }) };
    const [latest] = (await this.#client.memories({ scope, filter, first: 1, signal })).nodes;
    const isOwn = latest?.role === "user" && latest.speaker === speaker;
    return isOwn && this.#isOfSession(latest) ? candidates.indexOf(latest.text) + 1 : 0;
  }

  #isOfSession({ kind, session }: Memory): boolean {
    return kind === "MESSAGE" && session === (this.#settings.reading.session ?? null);
  }

  #message(name: string, role: "user" | "assistant", text: string): MemoryInput {
    const { reading, speaker } = this.#settings;
    const key = this.#prefix + name;
    return { key, role, text, session: reading.session, speaker: role === "user" ? speaker : null };
  }

  /** What an earlier write failed to store goes first, so no answer is without its question. */
  async #store(messages: MemoryInput[], share: number): Promise<void> {
    const { reading, remember, onError } = this.#settings;
    const others = this.#unstored.filter(({ key }) => messages.every((each) => each.key !== key));
    this.#unstored = [...others, ...messages];
    if (!remember || !this.#unstored.length) return;
    const given = { scope: reading.scope, memories: this.#unstored, wait: false };
    const variables = variablesFor(documents.remember, given);
    const transport = Client.transportOf(this.#client);
    try {
      await this.#inTime(share, undefined, (signal) =>
        this.#isFailing
          ? transport.callWithoutWaiting(documents.remember, variables, signal)
          : transport.call(documents.remember, variables, true, signal),
      );
      this.#unstored = [];
    } catch (error) {
      await onError(error as ReverieError);
    }
  }

  async #inTime(
    share: number,
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<unknown>,
  ): Promise<void> {
    const ms = Math.ceil(share * this.#leftMs);
    const began = performance.now();
    try {
      await within(ms, () => new Unavailable(`no answer from Reverie in ${ms} ms`), signal, work);
      this.#isFailing = false;
    } catch (error) {
      this.#isFailing = true;
      throw error;
    } finally {
      this.#leftMs = Math.max(1, this.#leftMs - (performance.now() - began));
    }
  }
}
