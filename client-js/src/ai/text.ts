import { hex } from "../inputs.js";
import { stringify } from "../json.js";

// A model's caller knows nothing of the server's limits on a text.
const TEXT_BYTES = 2 ** 20;
const QUERY_BYTES = 20_000;

// The server refuses a blank text, and takes some control characters for white space.
const BLANK = /^[\s\p{Cc}]*$/u;

export const cutText = (text: string) => cut(text, TEXT_BYTES);
export const cutQuery = (text: string) => cut(text, QUERY_BYTES);

/** It cuts between characters, and replaces half of a surrogate pair. */
function cut(text: string, bytes: number): string {
  if (BLANK.test(text)) return "";
  const encoded = new TextEncoder().encode(text.trim()).subarray(0, bytes);
  return new TextDecoder().decode(encoded, { stream: true });
}

export async function digest(value: object): Promise<string> {
  const bytes = new TextEncoder().encode(stringify(value));
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16));
}
