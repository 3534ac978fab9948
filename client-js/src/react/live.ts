import { useMemo, useSyncExternalStore } from "react";
import type { Client } from "../client.js";
import { BadInput, ReverieError } from "../errors.js";
import { parse, stringify } from "../json.js";

/**
 * `connecting` until the first answer, `live` while the data follows the server, `reconnecting`
 * while it may be behind, and `closed` when there is nothing to ask or the server has refused.
 */
export type Connection = "connecting" | "live" | "reconnecting" | "closed";

export interface LiveState {
  /** There is no data yet, and no error. */
  loading: boolean;
  /** Why there is no data. Unless the connection is `closed`, the hook keeps trying. */
  error: ReverieError | undefined;
  connection: Connection;
  /** Starts again, as after an error that closed it. */
  retry(): void;
}

interface Snapshot<T> {
  data: T | undefined;
  error: ReverieError | undefined;
  connection: Connection;
}

/** What a source is given to report through. Both do nothing once the signal is aborted. */
export interface Run<T> {
  signal: AbortSignal;
  show(data: T, connection?: Connection): void;
  /** The data is not being kept current, and another try follows. */
  interrupted(error: ReverieError): void;
}

/** Keeps data current until the run is aborted. It rejects if it cannot go on. */
export type Source<T> = (run: Run<T>) => Promise<unknown>;

/** One hook's data for one set of arguments. It runs only while React is subscribed. */
class Store<T> {
  readonly initial: Snapshot<T>;
  #snapshot: Snapshot<T>;
  #notify: (() => void) | undefined;
  #running: AbortController | undefined;

  constructor(readonly source: Source<T> | undefined) {
    const connection = source ? "connecting" : "closed";
    this.initial = this.#snapshot = { data: undefined, error: undefined, connection };
  }

  read = () => this.#snapshot;

  subscribe = (notify: () => void) => {
    this.#notify = notify;
    this.restart();
    return () => {
      this.#notify = undefined;
      this.#running?.abort();
    };
  };

  restart = () => {
    this.#running?.abort();
    if (!this.#notify) return;
    const running = new AbortController();
    const { signal } = running;
    this.#running = running;
    const update = (changes: Partial<Snapshot<T>>) => {
      if (signal.aborted) return;
      this.#snapshot = { ...this.#snapshot, ...changes };
      this.#notify?.();
    };
    if (this.#snapshot !== this.initial) update(this.initial);
    this.source?.({
      signal,
      show: (data, connection = this.#snapshot.connection) =>
        update({ data, connection, error: undefined }),
      interrupted: (error) =>
        update(this.#snapshot.data ? { connection: "reconnecting" } : { error }),
    }).catch((cause) => {
      const error = cause instanceof ReverieError ? cause : new ReverieError(`${cause}`, { cause });
      update({ data: undefined, error, connection: "closed" });
      running.abort();
    });
  };
}

/**
 * Runs the source for some arguments, which are compared by value. Other arguments get a new store
 * in the same render, so their data never mix. `sourceOf` must be the same function each time.
 */
export function useLive<Arguments extends object, T>(
  client: Client,
  given: Arguments | null,
  sourceOf: (client: Client, given: Arguments) => Source<T>,
): LiveState & { data: T | undefined } {
  const { json, problem } = encode(given);
  const store = useMemo(() => {
    if (problem) return new Store<T>(() => Promise.reject(new BadInput(problem)));
    return new Store(json ? sourceOf(client, parse(json) as Arguments) : undefined);
  }, [client, json, problem, sourceOf]);
  const { data, error, connection } = useSyncExternalStore(
    store.subscribe,
    store.read,
    () => store.initial,
  );
  const loading = connection === "connecting" && !error;
  return { data, loading, error, connection, retry: store.restart };
}

function encode(given: object | null): { json?: string; problem?: string } {
  try {
    return given ? { json: stringify(given) } : {};
  } catch (error) {
    return { problem: (error as Error).message };
  }
}
