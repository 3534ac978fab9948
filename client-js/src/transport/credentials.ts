import { BadInput, ReverieError, Unavailable } from "../errors.js";
import { notCarriedOut } from "./retries.js";
import { within } from "./time.js";

/** A key or token, or a function that gets one, and is called again when that is refused. */
export type Key = string | (() => string | Promise<string>);

/** One answer of the key's function. */
export interface Credential {
  headers: Record<string, string>;
  /** Says that the server refused it, so that the next request gets another. */
  discard(refusal: Error): void;
}

/** Keeps the current key. Requests that need a new one at the same time share one renewal. */
export class Credentials {
  readonly canRenew: boolean;
  readonly #key: Key;
  readonly #timeoutMs: number;
  readonly #refused = new WeakMap<Error, number>();
  #current: Promise<Credential> | undefined;
  #asked = 0;

  constructor(key: Key, timeoutMs: number) {
    this.canRenew = typeof key === "function";
    if (!this.canRenew) headersOf(key);
    this.#key = key;
    this.#timeoutMs = timeoutMs;
  }

  get(): Promise<Credential> {
    if (this.#current) return this.#current;
    const number = ++this.#asked;
    const drop = () => {
      if (this.#current === current) this.#current = undefined;
    };
    const discard = (refusal: Error) => {
      this.#refused.set(refusal, number);
      drop();
    };
    const current = this.#ask().then((key) => ({ headers: headersOf(key), discard }));
    current.catch(drop);
    this.#current = current;
    return current;
  }

  /** A test of whether a later refusal is of a credential that had been asked for by now. */
  heldNow(): (refusal: Error) => boolean {
    const asked = this.#asked;
    return (refusal) => (this.#refused.get(refusal) ?? Infinity) <= asked;
  }

  async #ask(): Promise<string> {
    const key = this.#key;
    if (typeof key === "string") return key;
    try {
      const late = () => new Unavailable("key: the function did not answer in time");
      return await within(this.#timeoutMs, late, undefined, async () => key());
    } catch (cause) {
      // What hands out tokens is often down when the server is, so this is tried again.
      throw notCarriedOut(
        cause instanceof ReverieError
          ? cause
          : new Unavailable(`key: the function failed: ${cause}`, { cause }),
      );
    }
  }
}

function headersOf(key: unknown): Record<string, string> {
  if (typeof key !== "string") throw new BadInput(`key: expected a string, got ${typeof key}`);
  const secret = key.trim();
  if (/[^ -~]/.test(secret)) {
    throw new BadInput("key: holds a line break or a character that is not ASCII");
  }
  return secret ? { authorization: `Bearer ${secret}` } : {};
}
