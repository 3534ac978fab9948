import { variablesFor } from "./document.js";
import { changes, node } from "./generated/documents.js";
import type { ChangesResult, ChangesVariables } from "./generated/types.js";
import { readRecord } from "./reading.js";
import type { Following, Transport } from "./transport/index.js";
import { isTemporary, leastPauseMs } from "./transport/retries.js";
import { sleep } from "./transport/time.js";
import type { Change } from "./types.js";

export interface WatchOptions
  extends ChangesVariables,
    Pick<Following, "signal" | "onConnect" | "onRetry"> {
  /** Also yield checkpoints, which keep a stored cursor from expiring in a quiet scope. */
  checkpoints?: boolean | undefined;
}

/** Follows `changes` across connections, so that each change is delivered once. */
export async function* watch(transport: Transport, options: WatchOptions): AsyncGenerator<Change> {
  const { signal, onConnect, onRetry, checkpoints, ...given } = { ...options };
  const wanted = variablesFor(changes, given);
  // A snapshot has no cursors, so one that is cut short is taken again and compared.
  const shown = new Map<string | null, { revision: number | undefined; ending: Change }>();
  let unconfirmed = new Map(shown);
  const variables = () => {
    unconfirmed = new Map(shown);
    return wanted;
  };

  for await (const data of transport.follow(changes, { variables, signal, onConnect, onRetry })) {
    const received = (data as ChangesResult).changes;
    const change = { ...received, node: readRecord(received.node) };
    if (change.kind === "SNAPSHOT") {
      const earlier = shown.get(change.recordId);
      const revision = change.node?.revision;
      const ending: Change = { ...change, kind: "DELETED", at: null, node: null };
      shown.set(change.recordId, { revision, ending });
      unconfirmed.delete(change.recordId);
      if (!earlier || earlier.revision !== revision) yield change;
      continue;
    }
    Object.assign(wanted, { after: change.cursor, snapshot: false });
    for (const { ending } of unconfirmed.values()) {
      // Under these filters, a memory that the second snapshot lacks may have only left them.
      const mayExist = given.speaker || given.tags?.length;
      const isRemoved = mayExist && (await exists(transport, ending.recordId, signal));
      yield isRemoved ? { ...ending, kind: "REMOVED" } : ending;
    }
    shown.clear();
    unconfirmed.clear();
    if (checkpoints || change.kind !== "CHECKPOINT") yield change;
  }
}

/** Like the watch itself, it outlasts any outage. */
async function exists(transport: Transport, id: string | null, signal?: AbortSignal) {
  for (;;) {
    try {
      return (await transport.call(node, { id }, true, signal)).node !== null;
    } catch (error) {
      if (!isTemporary(error)) throw error;
      await sleep(1000 + leastPauseMs(error), signal);
    }
  }
}
