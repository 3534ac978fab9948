import type { AnyRecord, Place } from "./generated/types.js";
import type { Page, ScopedRecord } from "./types.js";

interface Connection<T> {
  nodes: readonly T[];
  pageInfo: Place;
  totalCount?: number;
  changesCursor?: string;
}

export function readPage<T>({
  nodes,
  pageInfo,
  totalCount,
  changesCursor,
}: Connection<T>): Page<T> {
  return {
    nodes,
    nextCursor: pageInfo.hasNextPage ? pageInfo.endCursor : null,
    previousCursor: pageInfo.hasPreviousPage ? pageInfo.startCursor : null,
    totalCount: totalCount ?? null,
    changesCursor: changesCursor ?? null,
  };
}

/** Gives the fields that `AnyRecord` has to alias their own names back. */
export function readRecord(node: AnyRecord | null): ScopedRecord | null {
  if (node?.__typename === "Reminder") {
    const { reminderState, ...fields } = node;
    return { ...fields, state: reminderState };
  }
  if (node?.__typename === "SessionLog") {
    const { logSession, ...fields } = node;
    return { ...fields, session: logSession };
  }
  return node;
}
