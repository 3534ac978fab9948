// A model's caller knows nothing of the server's limits on a text.
const TEXT_BYTES = 2 ** 20;
const QUERY_BYTES = 20_000;

export const cutText = (text: string) => cut(text, TEXT_BYTES);
export const cutQuery = (text: string) => cut(text, QUERY_BYTES);

/** It cuts between characters, and replaces half of a surrogate pair. */
function cut(text: string, bytes: number): string {
  const encoded = new TextEncoder().encode(text.trim()).subarray(0, bytes);
  return new TextDecoder().decode(encoded, { stream: true });
}
