import { ReverieError, Unauthenticated, Unavailable } from "../errors.js";
import type { Credential } from "./credentials.js";
import { type Data, dataOf, parseOrNull } from "./results.js";
import { notCarriedOut } from "./retries.js";
import type { Settings } from "./settings.js";
import { onAbort, unlessAborted, within } from "./time.js";

const EVENT_STREAM = "text/event-stream";
// Only Node.js says why a request failed. In a browser, any request may have arrived.
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

/** One try at a query or a mutation. */
export async function post(settings: Settings, body: string, signal?: AbortSignal): Promise<Data> {
  const credential = await unlessAborted(settings.credentials.get(), signal);
  return answered(settings, settings.timeoutMs, signal, async (limited) => {
    const response = await send(settings, credential, "application/json", body, limited);
    return read(settings, credential, response);
  });
}

/** One connection's results of a subscription, as server-sent events. */
export async function* eventStream(
  settings: Settings,
  body: string,
  signal?: AbortSignal,
): AsyncGenerator<Data> {
  const credential = await unlessAborted(settings.credentials.get(), signal);
  const connection = new AbortController();
  const release = onAbort(signal, () => connection.abort());
  // Only time spent waiting counts as silence, since the caller may be slow to ask for more.
  const heard = <T>(work: () => Promise<T>) => answered(settings, settings.silenceMs, signal, work);
  try {
    const response = await heard(() =>
      send(settings, credential, EVENT_STREAM, body, connection.signal),
    );
    const isStream = response.ok && response.headers.get("content-type")?.startsWith(EVENT_STREAM);
    if (!isStream || !response.body) {
      await heard(() => read(settings, credential, response));
      return;
    }
    const reader = response.body.getReader();
    const decoder = new TextDecoder();
    for (let unread = ""; ; ) {
      const { done, value } = await heard(() => reader.read());
      if (done) return;
      // The server writes each result on one line.
      const lines = decoder.decode(value, { stream: true }).split("\n");
      lines[0] = unread + lines[0];
      unread = lines.pop() ?? "";
      for (const line of lines) {
        const result = line.startsWith("data:") && line.slice(5).trim();
        if (result) yield dataOf(parseOrNull(result), settings.url);
      }
    }
  } finally {
    release();
    connection.abort();
  }
}

function send(
  { fetch, url }: Settings,
  credential: Credential,
  accept: string,
  body: string,
  signal: AbortSignal,
): Promise<Response> {
  const headers = { accept, "content-type": "application/json", ...credential.headers };
  return fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
}

async function read({ url }: Settings, credential: Credential, response: Response): Promise<Data> {
  try {
    return dataOf(parseOrNull(await response.text()), url, response.status);
  } catch (error) {
    if (!(error instanceof Unauthenticated)) throw error;
    credential.discard(error);
    throw response.status === 401 ? notCarriedOut(error) : error;
  }
}

/** Throws a request's failure, or its lateness, as `Unavailable`. */
async function answered<T>(
  { url }: Settings,
  ms: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  try {
    return await within(
      ms,
      () => new Unavailable(`no answer from ${url} in ${ms} ms`),
      signal,
      work,
    );
  } catch (cause) {
    signal?.throwIfAborted();
    if (cause instanceof ReverieError) throw cause;
    const { code = "", syscall } = Object(Object(cause).cause) as Record<string, string>;
    const error = new Unavailable(`no answer from ${url}: ${code || cause}`, { cause });
    throw syscall === "connect" || NEVER_SENT.test(code) ? notCarriedOut(error) : error;
  }
}
