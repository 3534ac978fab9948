import { ReverieError, Unauthenticated, Unavailable } from "../errors.js";

const LONGEST_PAUSE_MS = 5000;
const harmless = new WeakSet<Error>();

/** Marks the error of a request that is known to have done nothing, so any call may be repeated. */
export function notCarriedOut<E extends Error>(error: E): E {
  harmless.add(error);
  return error;
}

/** For a server that has answered before. In a restart a gateway may say anything, with no code. */
export function isOutage(error: unknown): error is ReverieError {
  return error instanceof Unavailable || (error instanceof ReverieError && !error.code);
}

/** Growing pauses between tries, up to a limit on their total time. */
export class Retries {
  readonly #limitMs: number;
  readonly #canRenew: boolean;
  #failingSince: number | undefined;
  #pauseMs = 50;
  #wasRefused = false;

  constructor(limitMs: number, canRenew: boolean) {
    this.#limitMs = limitMs;
    this.#canRenew = canRenew;
  }

  /** How long to wait before the next try. Throws the error if there is to be none. */
  pauseAfter(error: unknown, repeatable = true): number {
    const wasRefused = this.#wasRefused;
    this.#wasRefused = error instanceof Unauthenticated;
    if (!(repeatable || harmless.has(error as Error))) throw error;
    if (this.#wasRefused && this.#canRenew && !wasRefused) return 0;

    this.#failingSince ??= performance.now();
    const left = this.#failingSince + this.#limitMs - performance.now();
    if (!(error instanceof Unavailable && left > 0)) throw error;
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    return Math.min(left, (this.#pauseMs * (1 + Math.random())) / 2);
  }
}
