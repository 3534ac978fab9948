// Keeps the tools that write within the filter of the tool that reads.
import type { Client } from "../client.js";
import { listed } from "../inputs.js";
import type { Memory, MemoryFilter, MemoryInput, MemoryKind, Page } from "../types.js";
import { digest } from "./text.js";

const PAGE = 10;

/** A new memory that passes the conditions that name a value. */
export async function memoryWithin(filter: MemoryFilter, text: string): Promise<MemoryInput> {
  const { tags, session, speaker, role, slot } = filter;
  const kinds = listed<MemoryKind>(filter.kinds ?? ["FACT"]);
  const kind = kinds.includes("FACT") ? "FACT" : kinds.find((each) => each !== "BLOCK");
  const metadata = Object.create(null);
  for (const condition of listed(filter.metadata ?? [])) {
    const value = condition.eq === undefined ? listed(condition.in ?? [])[0] : condition.eq;
    if (value === undefined) continue;
    const path = listed(condition.path);
    let parent = metadata;
    for (const key of path.slice(0, -1)) {
      parent[key] = Object.assign(Object.create(null), parent[key]);
      parent = parent[key];
    }
    parent[path.at(-1) ?? ""] = value;
  }
  const memory = { text, kind, tags, session, speaker, role, slot, metadata };
  // With no key, the same words outside the filter would only be reinforced. In a slot, a key would
  // keep an earlier value from coming back.
  return slot ? memory : { ...memory, key: `ai:${await digest(memory)}` };
}

/** Only the server can tell. A filter takes no id, so this lists what occurred at that moment. */
export async function passes(
  client: Client,
  { id, scope, occurredAt }: Memory,
  given: MemoryFilter,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const filter = {
    ...given,
    since: given.since ?? occurredAt,
    until: given.until ?? new Date(Date.parse(occurredAt) + 1),
    anyValidity: given.anyValidity || !given.validAt,
  };
  const order = given.since ? "NEWEST_FIRST" : "OLDEST_FIRST";
  let after: string | null = null;
  do {
    const options = { scope, filter, order, first: PAGE, signal } as const;
    const page: Page<Memory> = await client.memories({ ...options, after });
    if (page.nodes.some((each) => each.id === id)) return true;
    after = page.nextCursor;
  } while (after);
  return false;
}
