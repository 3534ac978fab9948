// Queries and mutations.
import { storedSignal } from "../storage.js";
import { signal } from "../vendor/preact.js";

export const endpoint = new URL("graphql", location.href).href;
export const key = storedSignal("sessionStorage", "reverie.key");
/** Whether the server wants a key, or another one. */
export const locked = signal(false);

export class ApiError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }

  static from([first]) {
    return new ApiError(first.message, first.extensions?.code);
  }
}

export function credentials() {
  return key.peek() ? { authorization: `Bearer ${key.peek()}` } : {};
}

export async function request(query, variables = {}, signal = undefined) {
  const response = await fetch(endpoint, {
    method: "POST",
    headers: { "content-type": "application/json", ...credentials() },
    body: JSON.stringify({ query, variables }),
    signal,
  }).catch(() => {
    throw new ApiError("The server cannot be reached.", "UNAVAILABLE");
  });
  if (response.status === 401) locked.value = true;
  const { data, errors } = (await response.json().catch(() => null)) ?? {};
  if (errors?.length) throw ApiError.from(errors);
  if (!data) throw new ApiError(`The server answered with HTTP ${response.status}.`, "UNAVAILABLE");
  return data;
}
