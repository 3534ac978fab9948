import { ReverieError, Unavailable } from "../errors.js";
import { stringify } from "../json.js";
import { eventStream, post } from "./http.js";
import type { Data } from "./results.js";
import { isTemporary, mayHaveBeenCarriedOut, Retries } from "./retries.js";
import { type ClientOptions, type Settings, settingsOf } from "./settings.js";
import { Sockets } from "./sockets.js";
import { sleep } from "./time.js";

export interface Following {
  /** Called for each connection, so that it can begin where the last one ended. */
  variables(): object;
  signal?: AbortSignal | undefined;
  /** Called with a connection's first result. */
  onConnect?: (() => void) | undefined;
  /** Called when a connection has ended or could not be made, and another try will follow. */
  onRetry?: ((error: ReverieError) => void) | undefined;
  /** How long to try for the first connection, in place of the client's setting. */
  retryMs?: number;
}

/** Sends a client's operations, and tries again where that is safe. */
export class Transport {
  readonly #settings: Settings;
  readonly #sockets: Sockets;

  constructor(options: ClientOptions) {
    this.#settings = settingsOf(options);
    this.#sockets = new Sockets(this.#settings);
  }

  /** `repeatable` says whether it may be sent again when it is not known to have failed. */
  call(query: string, variables: object, repeatable: boolean, signal?: AbortSignal): Promise<Data> {
    return this.#call(query, variables, repeatable, this.#settings.retryMs, signal);
  }

  /** A repeatable call that also says whether an earlier try may have done some of its work. */
  async callAndTellRepeat(query: string, variables: object, signal?: AbortSignal) {
    let isRepeat = false;
    const data = await this.#call(
      query,
      variables,
      true,
      this.#settings.retryMs,
      signal,
      (error) => {
        isRepeat ||= mayHaveBeenCarriedOut(error);
      },
    );
    return { data, isRepeat };
  }

  /** For a server that has just failed: it renews a token, but does not wait out an outage. */
  callWithoutWaiting(query: string, variables: object, signal?: AbortSignal): Promise<Data> {
    return this.#call(query, variables, false, 0, signal);
  }

  async #call(
    query: string,
    variables: object,
    repeatable: boolean,
    retryMs: number,
    signal?: AbortSignal,
    onFailure?: (error: unknown) => void,
  ): Promise<Data> {
    const body = stringify({ query, variables });
    const retries = new Retries(retryMs, this.#settings.credentials);
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await post(this.#settings, body, signal);
      } catch (error) {
        onFailure?.(error);
        await sleep(retries.pauseAfter(error, repeatable), signal);
      }
    }
  }

  /** A subscription's results, over as many connections as it takes. */
  async *follow(query: string, following: Following): AsyncGenerator<Data> {
    const { signal, retryMs = this.#settings.retryMs } = following;
    let retries = this.#retries(retryMs);
    let hasConnected = false;
    for (;;) {
      let isConnected = false;
      try {
        signal?.throwIfAborted();
        const body = stringify({ query, variables: following.variables() });
        for await (const data of this.#stream(body, signal)) {
          signal?.throwIfAborted();
          if (!isConnected) {
            isConnected = hasConnected = true;
            retries = this.#retries(Infinity);
            following.onConnect?.();
          }
          yield data;
        }
        throw new Unavailable(`${this.#settings.url} ended the subscription`);
      } catch (caught) {
        signal?.throwIfAborted();
        if (!(caught instanceof ReverieError)) throw caught;
        // During a restart a gateway may answer anything, which has no code.
        const error = hasConnected && !caught.code ? new Unavailable(caught.message) : caught;
        const pause = retries.pauseAfter(error);
        following.onRetry?.(error);
        await sleep(pause, signal);
      }
    }
  }

  #stream(body: string, signal?: AbortSignal): AsyncGenerator<Data> {
    return this.#settings.transport === "sse"
      ? eventStream(this.#settings, body, signal)
      : this.#sockets.stream(body, signal);
  }

  /** A subscription that has no time limit also waits out a rate limit or a fault in the server. */
  #retries(limitMs: number): Retries {
    const isRetried = (error: unknown) => isTemporary(error) && error.code !== null;
    const { credentials } = this.#settings;
    return new Retries(limitMs, credentials, limitMs === Infinity ? isRetried : undefined);
  }
}
