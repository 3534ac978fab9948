import { Internal, LimitExceeded, ReverieError, Unauthenticated, Unavailable } from "../errors.js";
import type { Credentials } from "./credentials.js";

const LONGEST_PAUSE_MS = 5000;
// Each one is logged with its stack, and may well happen again.
const PAUSE_AFTER_INTERNAL_MS = 1000;
const harmless = new WeakSet<Error>();

/** Marks the error of a request that is known to have done nothing, so any call may be repeated. */
export function notCarriedOut<E extends Error>(error: E): E {
  harmless.add(error);
  return error;
}

export function mayHaveBeenCarriedOut(error: unknown): boolean {
  return !harmless.has(error as Error);
}

export function isRateLimit(
  error: unknown,
): error is LimitExceeded & { retryAfterSeconds: number } {
  return error instanceof LimitExceeded && error.retryAfterSeconds !== null;
}

/**
 * Whether a read may succeed later, on a server that has answered before. In a restart a gateway
 * may say anything, with no code.
 */
export function isTemporary(error: unknown): error is ReverieError {
  if (!(error instanceof ReverieError)) return false;
  return (
    error instanceof Unavailable || error instanceof Internal || isRateLimit(error) || !error.code
  );
}

/** The least time to wait after a temporary error. */
export function leastPauseMs(error: unknown): number {
  if (isRateLimit(error)) return 1000 * error.retryAfterSeconds;
  return error instanceof Internal ? PAUSE_AFTER_INTERNAL_MS : 0;
}

/** Growing pauses between tries, up to a limit on their total time. */
export class Retries {
  readonly #limitMs: number;
  readonly #credentials: Credentials;
  readonly #isRetried: (error: unknown) => boolean;
  #failingSince: number | undefined;
  #pauseMs = 50;
  /** Set while the last try was refused. */
  #wasHeld: ((refusal: Error) => boolean) | undefined;

  constructor(
    limitMs: number,
    credentials: Credentials,
    isRetried = (error: unknown): boolean => error instanceof Unavailable,
  ) {
    this.#limitMs = limitMs;
    this.#credentials = credentials;
    this.#isRetried = isRetried;
  }

  /** How long to wait before the next try. Throws the error if there is to be none. */
  pauseAfter(error: unknown, repeatable = true): number {
    const wasHeld = this.#wasHeld;
    this.#wasHeld = undefined;
    if (!repeatable && mayHaveBeenCarriedOut(error)) throw error;
    if (error instanceof Unauthenticated && this.#credentials.canRenew) {
      // A token that another call got before the last refusal may only have expired as well.
      if (wasHeld && !wasHeld(error)) throw error;
      this.#wasHeld = this.#credentials.heldNow();
      return 0;
    }

    this.#failingSince ??= performance.now();
    const left = this.#failingSince + this.#limitMs - performance.now();
    if (!(this.#isRetried(error) && left > 0)) throw error;
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    return Math.min(left, leastPauseMs(error) + (this.#pauseMs * (1 + Math.random())) / 2);
  }
}
