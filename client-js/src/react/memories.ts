import type { Client } from "../client.js";
import { LimitExceeded } from "../errors.js";
import type { ChangeKindsVariables, MemoriesVariables } from "../generated/types.js";
import { isRateLimit } from "../transport/retries.js";
import type { Memory, Page } from "../types.js";
import { type LiveState, type Source, useLive } from "./live.js";
import { keepCurrent } from "./rereading.js";

const DEFAULT_PAGE = 20;
const LARGEST_PAGE = 100;

export type MemoriesOptions = Pick<
  MemoriesVariables,
  "scope" | "reach" | "filter" | "order" | "first" | "totalCount"
>;

interface List {
  /** The first `first` memories, and as many again after each `loadMore`. */
  memories: readonly Memory[];
  /** How many match. Null unless the option `totalCount` asked for it. */
  totalCount: number | null;
  hasMore: boolean;
  loadingMore: boolean;
  loadMore(): void;
}

export interface LiveMemories extends LiveState, List {}

const EMPTY: List = {
  memories: [],
  totalCount: null,
  hasMore: false,
  loadingMore: false,
  loadMore() {},
};

/** A list of memories, in the server's order, that stays current. Null options ask for nothing. */
export function useMemories(client: Client, options: MemoriesOptions | null): LiveMemories {
  const { data = EMPTY, ...state } = useLive(client, options, sourceOf);
  return { ...data, ...state };
}

function sourceOf(client: Client, options: MemoriesOptions): Source<List> {
  const first = options.first ?? DEFAULT_PAGE;
  const { filter } = options;
  const isOfNow = !(filter?.anyValidity || filter?.validAt);
  let pageSize = Math.max(first, LARGEST_PAGE);

  async function readList(count: number, signal: AbortSignal) {
    // A memory that moves between two pages' reads could be in both.
    const found = new Map<string, Memory>();
    let after: string | null = null;
    let totalCount: number | null = null;
    do {
      const size = Math.min(count - found.size, pageSize);
      try {
        const paging = { first: size, after, totalCount: options.totalCount && !after };
        const page: Page<Memory> = await client.memories({ ...options, ...paging, signal });
        totalCount ??= page.totalCount;
        for (const memory of page.nodes) found.set(memory.id, memory);
        after = page.nextCursor;
      } catch (error) {
        if (!(error instanceof LimitExceeded && size > first) || isRateLimit(error)) throw error;
        // This server's pages are smaller than the default.
        pageSize = first;
        return readList(count, signal);
      }
    } while (after && found.size < count);
    return { memories: [...found.values()], totalCount, hasMore: after !== null };
  }

  return (run) => {
    let wanted = first;
    let shown = EMPTY;
    const { reread, ended } = keepCurrent(client, run, {
      changes: changesOf(options),
      endings: ({ memories }) =>
        memories.flatMap((each) => [each.expiresAt, isOfNow ? each.validTo : null]),
      async read() {
        const count = wanted;
        const list = await readList(count, run.signal);
        shown = { ...list, loadingMore: count < wanted, loadMore };
        return shown;
      },
    });
    function loadMore() {
      if (!shown.hasMore || shown.loadingMore) return;
      wanted += first;
      shown = { ...shown, loadingMore: true };
      run.show(shown);
      reread();
    }
    return ended;
  };
}

function changesOf({ scope, reach, filter }: MemoriesOptions): ChangeKindsVariables {
  const span = { scope, reach: reach ?? undefined };
  // A memory is linked to an entity with no new revision of its own.
  if (filter?.entityId) return { ...span, types: ["MEMORY", "ENTITY"] };
  const { session, kinds, speaker, tags } = filter ?? {};
  return { ...span, types: ["MEMORY"], session, kinds, speaker, tags };
}
