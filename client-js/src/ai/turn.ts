import type { LanguageModelMiddleware } from "ai";
import { cutText, digest } from "./text.js";

export type Params = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0]["params"];
type Message = Params["prompt"][number];

/** What one step's prompt says of the user's last messages, and of the steps since. */
export interface Turn {
  /** The same in every step, and for the same request again. Two real turns can share it. */
  id: string;
  /** Whether the caller gave a `turnId`, so that no other turn has this `id`. */
  isNamed: boolean;
  /** The texts of the messages before it. */
  history: string[];
  /** What the user said since the assistant last spoke. */
  asked: string[];
  /** The texts of its earlier steps. */
  answered: string[];
  /** The latest tool call of its earlier steps. */
  toolCallId: string | undefined;
  /** How many memories the `forget` tool has erased in them. */
  forgotten: number;
}

export async function turnOf({ prompt, providerOptions }: Params, owner: unknown): Promise<Turn> {
  // Instructions often hold the time, and would make the same request look new.
  const messages = prompt.filter(({ role }) => role !== "system");
  const end = messages.map(({ role }) => role).lastIndexOf("user") + 1;
  let start = end;
  while (messages[start - 1]?.role === "user") start--;

  const named = providerOptions?.reverie?.turnId;
  const history = textsOf(messages.slice(0, start));
  const asked = textsOf(messages.slice(start, end));
  const parts = messages.slice(end).flatMap(({ content }): readonly Part[] => Object(content));
  return {
    id: await digest([owner, named ?? history, asked]),
    isNamed: named != null,
    history,
    asked,
    answered: textsOf(messages.slice(end)),
    toolCallId: lastToolCallId(parts),
    // By its answer, since the caller may give the tool any name.
    forgotten: parts.filter((part) => Object(part).output?.value?.forgotten === true).length,
  };
}

export interface Part {
  type: string;
  text?: string;
  toolCallId?: string;
}

/** Files, reasoning and tool calls are left out. */
export function textOf(content: string | readonly Part[]): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" ? (text ?? []) : [])).join("\n");
}

export function lastToolCallId(parts: readonly Part[]): string | undefined {
  return parts.filter(({ type }) => type === "tool-call").at(-1)?.toolCallId;
}

function textsOf(messages: Message[]): string[] {
  return messages.map(({ content }) => cutText(textOf(content))).filter(Boolean);
}
