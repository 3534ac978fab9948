import type { LanguageModelMiddleware } from "ai";
import { hex } from "../inputs.js";
import { cutText } from "./text.js";

export type ModelCall = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
export type Params = ModelCall["params"];
type Message = Params["prompt"][number];

export interface Said {
  /** The same wherever the same words follow the same conversation, so a repeat stores nothing. */
  key: string;
  role: "user" | "assistant";
  text: string;
}

/** The part of a prompt that is new: the user's last messages, and the tool calls since. */
export interface Turn {
  /** The same in every step of the turn. */
  id: string;
  /** What the user said since the assistant last spoke. */
  asked: Said[];
  /** Whether an earlier step has answered with a tool call. */
  isContinued: boolean;
}

export async function turnOf({ prompt, providerOptions }: Params, session: unknown): Promise<Turn> {
  // Instructions often hold the time, and would make each retry look new.
  const messages = prompt.filter(({ role }) => role !== "system");
  const end = messages.map(({ role }) => role).lastIndexOf("user") + 1;
  let start = end;
  while (messages[start - 1]?.role === "user") start--;

  const named = providerOptions?.reverie?.turnId;
  const earlier = messages.slice(0, start).map((each) => [each.role, textOf(each.content)]);
  let id = await digest([session, named ?? earlier.filter(([, text]) => text)]);
  const asked: Said[] = [];
  for (const { content } of messages.slice(start, end)) {
    const said = await saidAfter(id, "user", textOf(content));
    id = said.key;
    if (said.text) asked.push(said);
  }
  return { id, asked, isContinued: messages.slice(end).some(usesTool) };
}

export async function saidAfter(id: string, role: Said["role"], text: string): Promise<Said> {
  return { key: `ai:${await digest([id, role, text])}`, role, text: cutText(text) };
}

/** Files, reasoning and tool calls are left out. */
export function textOf(content: string | readonly { type: string }[]): string {
  if (typeof content === "string") return content;
  return content
    .flatMap((part) => (part.type === "text" && "text" in part ? part.text : []))
    .join("\n");
}

function usesTool({ content }: Message): boolean {
  return Array.isArray(content) && content.some(({ type }) => type.startsWith("tool-"));
}

async function digest(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16));
}
