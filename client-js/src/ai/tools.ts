import { jsonSchema, type Tool, tool } from "ai";
import type { Client } from "../client.js";
import { BadInput } from "../errors.js";
import type { RecallVariables } from "../generated/types.js";
import { listed } from "../inputs.js";
import { memoryWithin, passes } from "./filter.js";
import { cutQuery, cutText } from "./text.js";

export type MemoryToolsOptions = Omit<RecallVariables, "query">;

interface Found {
  id: string;
  text: string;
  /** The day on which it was said. */
  date: string;
  speaker: string | null;
  /** The later text that replaced it. */
  replacedBy: string | null;
}

export type MemoryTools = {
  recall: Tool<{ query: string }, Found[]>;
  remember: Tool<{ text: string }, { id: string }>;
  forget: Tool<{ id: string }, { forgotten: boolean }>;
};

/** Tools with which a model searches, adds to and erases from one scope, and no other. */
export function memoryTools(client: Client, options: MemoryToolsOptions): MemoryTools {
  const { scope: given, filter } = { ...options };
  const scope = listed(given);
  return {
    recall: tool({
      description: "Search your long-term memory of the user and of earlier conversations.",
      inputSchema: oneString("query", "A question, or the words to look for."),
      async execute({ query }, { abortSignal: signal }): Promise<Found[]> {
        const hits = await client.recall(cutQuery(query), { ...options, scope, signal });
        return hits.map(({ memory, excerpt, supersededBy }) => ({
          id: memory.id,
          text: excerpt,
          date: memory.occurredOn,
          speaker: memory.speaker ?? memory.role,
          replacedBy: supersededBy?.text ?? null,
        }));
      },
    }),

    remember: tool({
      description: "Store one fact that will matter in later conversations.",
      inputSchema: oneString("text", "The fact, as a sentence that makes sense alone."),
      async execute({ text }, { abortSignal: signal }) {
        const cut = cutText(text);
        const fields = filter && (await memoryWithin(filter, cut));
        return { id: (await client.remember(cut, { ...fields, scope, signal })).id };
      },
    }),

    forget: tool({
      description: "Erase one memory for good. Use it when the user asks you to forget something.",
      inputSchema: oneString("id", "The id that `recall` gave."),
      async execute({ id }, { abortSignal: signal }) {
        // The client's key may reach other scopes, and an id does not say which it is from.
        const found = await client.get(id, { signal });
        const isOwn = JSON.stringify(found?.scope) === JSON.stringify(scope);
        if (found?.__typename !== "Memory" || !isOwn) return { forgotten: false };
        // A block is pinned by the app, and often holds the model's instructions.
        if (found.kind === "BLOCK") return { forgotten: false };
        if (filter && !(await passes(client, found, filter, signal))) return { forgotten: false };
        await client.forget(found.id, { signal });
        return { forgotten: true };
      },
    }),
  };
}

/** Whatever else the model sends is dropped. */
function oneString<Name extends string>(name: Name, description: string) {
  return jsonSchema<Record<Name, string>>(
    {
      type: "object",
      properties: { [name]: { type: "string", description } },
      required: [name],
      additionalProperties: false,
    },
    {
      validate(input) {
        const value = Object(input)[name];
        return typeof value === "string"
          ? { success: true, value: { [name]: value } as Record<Name, string> }
          : { success: false, error: new BadInput(`${name}: expected a string`) };
      },
    },
  );
}
