import { BadInput } from "../errors.js";
import { Credentials, type Key } from "./credentials.js";

const DEFAULT_URL = "http://127.0.0.1:8000";

export interface ClientOptions {
  /** The server. By default `REVERIE_URL`, or `http://127.0.0.1:8000`. */
  url?: string | URL | undefined;
  /** By default `REVERIE_KEY`. A function is called again when its token is refused. */
  key?: Key | undefined;
  /** How long to wait for each answer. By default 90,000. */
  timeoutMs?: number | undefined;
  /** How long to keep retrying while the server is unavailable. By default 20,000. */
  retryMs?: number | undefined;
  /** After this much silence, a subscription's connection is replaced. By default 45,000. */
  silenceMs?: number | undefined;
  /** What carries subscriptions. By default `sse` in Node.js, and `websocket` elsewhere. */
  transport?: "sse" | "websocket" | undefined;
  /** Sends calls and server-sent events, in place of the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export type Settings = ReturnType<typeof settingsOf>;

interface Runtime {
  process?: { env?: Record<string, string | undefined>; versions?: { node?: string } };
  location?: { href: string };
  document?: unknown;
}

export function settingsOf(options: ClientOptions) {
  if (typeof options !== "object" || options instanceof URL) {
    throw new BadInput("expected an object of options, such as { url }");
  }
  const { process, document } = globalThis as Runtime;
  const { timeoutMs = 90_000, retryMs = 20_000, silenceMs = 45_000 } = options;
  if (!(timeoutMs > 0)) throw new BadInput("timeoutMs: must be more than 0");
  if (!(silenceMs > 0)) throw new BadInput("silenceMs: must be more than 0");
  if (!(retryMs >= 0)) throw new BadInput("retryMs: must be at least 0");
  // A browser allows six HTTP/1.1 connections to a host, which six event streams would use up.
  const { transport = process?.versions?.node && !document ? "sse" : "websocket" } = options;
  if (transport !== "sse" && transport !== "websocket") {
    throw new BadInput('transport: expected "sse" or "websocket"');
  }
  const send = options.fetch;
  return {
    url: graphqlUrl(`${options.url || process?.env?.REVERIE_URL || DEFAULT_URL}`.trim()),
    credentials: new Credentials(options.key ?? process?.env?.REVERIE_KEY ?? "", timeoutMs),
    // A browser's `fetch` fails if it is called as another object's method.
    fetch: (url: string, init: RequestInit) => (send ?? fetch)(url, init),
    timeoutMs,
    retryMs,
    silenceMs,
    transport,
  };
}

function graphqlUrl(given: string): string {
  try {
    const page = given.startsWith("/") ? (globalThis as Runtime).location?.href : undefined;
    const { protocol, username, password, search, origin, pathname } = new URL(given, page);
    if (/^https?:$/.test(protocol) && !(username || password || search)) {
      return `${origin}${pathname.replace(/(\/graphql)?\/*$/, "")}/graphql`;
    }
  } catch {
    // The parser's error would quote a password.
  }
  throw new BadInput(`url: expected one such as ${DEFAULT_URL}, with no password or query in it`);
}
