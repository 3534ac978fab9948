import type { LanguageModelMiddleware } from "ai";
import { hex } from "../inputs.js";
import type { Memory } from "../types.js";
import { cutText } from "./text.js";

export type Params = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0]["params"];
type Message = Params["prompt"][number];

export interface Said {
  /** The same wherever the same words follow the same conversation, so a repeat stores nothing. */
  key: string;
  role: "user" | "assistant";
  text: string;
}

/** The part of a prompt that is new: the user's last messages, and the tool calls since. */
export interface Turn {
  /** The key of the user's last message, which is the same in every step of the turn. */
  id: string;
  /** What the user said since the assistant last spoke. */
  asked: Said[];
  /** Whether an earlier step has answered with a tool call. */
  isContinued: boolean;
  /** Whether it came with neither a history nor a `turnId` to tell it from an earlier turn. */
  isBare: boolean;
}

export async function turnOf({ prompt, providerOptions }: Params, session: unknown): Promise<Turn> {
  // Instructions often hold the time, and would make each retry look new.
  const messages = prompt.filter(({ role }) => role !== "system");
  const end = messages.map(({ role }) => role).lastIndexOf("user") + 1;
  let start = end;
  while (messages[start - 1]?.role === "user") start--;

  const named = providerOptions?.reverie?.turnId;
  const earlier = messages.slice(0, start).map((each) => [each.role, textOf(each.content)]);
  const before = await digest([session, named ?? earlier.filter(([, text]) => text)]);
  const texts = messages.slice(start, end).map(({ content }) => textOf(content));
  return {
    ...(await askedAfter(before, texts)),
    isContinued: messages.slice(end).some(usesTool),
    isBare: start === 0 && named == null,
  };
}

/** A bare turn follows the user's latest stored message, or else is a repeat of it. */
export async function following(latest: Memory, turn: Turn): Promise<Turn> {
  const texts = turn.asked.map(({ text }) => text);
  const unstored = texts.slice(texts.lastIndexOf(latest.text) + 1);
  return { ...turn, ...(await askedAfter(latest.key ?? latest.id, unstored)) };
}

async function askedAfter(id: string, texts: string[]): Promise<Pick<Turn, "id" | "asked">> {
  const asked: Said[] = [];
  for (const text of texts.filter(cutText)) {
    asked.push(await saidAfter(asked.at(-1)?.key ?? id, "user", text));
  }
  return { id: asked.at(-1)?.key ?? id, asked };
}

export async function saidAfter(id: string, role: Said["role"], whole: string): Promise<Said> {
  const text = cutText(whole);
  return { key: `ai:${await digest([id, role, text])}`, role, text };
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
