// Only the server can tell what a filter matches, or what a profile holds. So the feed says when
// something has changed, and the data is then read again.
import { Client } from "../client.js";
import { changeKinds } from "../generated/documents.js";
import type { ChangeKindsResult, ChangeKindsVariables } from "../generated/types.js";
import { isRateLimit, isTemporary, leastPauseMs } from "../transport/retries.js";
import { after, onAbort, sleep } from "../transport/time.js";
import type { Run } from "./live.js";

const LEAST_PAUSE_MS = 50;
const RETRY_MS = 1000;
// The feed has no event for a memory whose `validFrom` arrives.
const LONGEST_WAIT_MS = 30_000;

export interface Rereading<T> {
  /** The changes that may affect the data. */
  changes: ChangeKindsVariables;
  read(): Promise<T>;
  /** The times at which a part of the data ends, with no change on the feed. */
  endings(data: T): (string | null)[];
}

/** `ended` rejects when it cannot go on. `reread` asks for a read, as for a further page. */
export function keepCurrent<T>(client: Client, run: Run<T>, how: Rereading<T>) {
  const { signal } = run;
  let isStale = false;
  let isFollowing = false;
  let hasRead = false;
  let wake = () => {};
  const reread = () => {
    isStale = true;
    wake();
  };

  // Each connection begins with a read, so it needs no cursor and none can expire.
  async function follow() {
    const results = Client.transportOf(client).follow(changeKinds, {
      variables: () => how.changes,
      signal,
      retryMs: Infinity,
      onConnect() {
        isFollowing = true;
        reread();
      },
      onRetry(error) {
        isFollowing = false;
        if (isTemporary(error)) run.interrupted(error);
        // Where a proxy lets no WebSocket through, there is still something to show.
        if (!hasRead) reread();
      },
    });
    for await (const data of results) {
      if ((data as ChangeKindsResult).changes.kind !== "CHECKPOINT") reread();
    }
  }

  async function readOnce() {
    const began = Date.now();
    const wasFollowing = isFollowing;
    const data = await how.read();
    hasRead = true;
    run.show(data, wasFollowing && isFollowing ? "live" : "reconnecting");
    const waits = how.endings(data).map((time) => Date.parse(time ?? "") - began);
    const wait = waits.reduce((least, ms) => (ms > 0 && ms < least ? ms : least), LONGEST_WAIT_MS);
    const took = Date.now() - began;
    const cancel = after(wait - took + LEAST_PAUSE_MS, reread);
    try {
      // A burst of changes gives one read, and a steady flow leaves the server time for others.
      await sleep(Math.max(LEAST_PAUSE_MS, Math.min(took, RETRY_MS)), signal);
      await staleness();
    } finally {
      cancel();
    }
  }

  async function staleness() {
    while (!isStale) {
      signal.throwIfAborted();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  }

  async function readWhenStale() {
    await staleness();
    for (let pauseMs = RETRY_MS; ; ) {
      isStale = false;
      try {
        await readOnce();
        pauseMs = RETRY_MS;
      } catch (error) {
        if (!isTemporary(error) || !(hasRead || error.code)) throw error;
        run.interrupted(error);
        await sleep(Math.max(pauseMs, leastPauseMs(error)), signal);
        // A long list takes several requests, so it needs the allowance to build up.
        if (isRateLimit(error)) pauseMs = Math.min(2 * pauseMs, LONGEST_WAIT_MS);
      }
    }
  }

  onAbort(signal, () => wake());
  return { reread, ended: Promise.all([follow(), readWhenStale()]) };
}
