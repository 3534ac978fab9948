import { Client } from "../client.js";
import { variablesFor } from "../document.js";
import { liveRecall } from "../generated/documents.js";
import type { LiveRecallResult, LiveRecallVariables } from "../generated/types.js";
import { isTemporary } from "../transport/retries.js";
import type { Hit } from "../types.js";
import { type LiveState, type Source, useLive } from "./live.js";

export type RecallOptions = Omit<LiveRecallVariables, "query">;

export interface LiveRecall extends LiveState {
  hits: readonly Hit[];
}

const NO_HITS: readonly Hit[] = [];

/** A query's best answers, which stay current. A blank query or null options ask for nothing. */
export function useRecall(
  client: Client,
  query: string,
  options: RecallOptions | null,
): LiveRecall {
  const given = options && query?.trim() ? { ...options, query } : null;
  const { data = NO_HITS, ...state } = useLive(client, given, sourceOf);
  return { hits: data, ...state };
}

function sourceOf(client: Client, given: LiveRecallVariables): Source<readonly Hit[]> {
  return async (run) => {
    const results = Client.transportOf(client).follow(liveRecall, {
      variables: () => variablesFor(liveRecall, given),
      signal: run.signal,
      retryMs: Infinity,
      onRetry: (error) => isTemporary(error) && run.interrupted(error),
    });
    for await (const data of results) run.show((data as LiveRecallResult).liveRecall.hits, "live");
  };
}
