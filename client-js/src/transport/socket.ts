// The graphql-transport-ws protocol. The graphql-ws package reads messages with JSON.parse, which
// rounds large integers.
import { BadInput, LimitExceeded, Unauthenticated, Unavailable } from "../errors.js";
import type { Credential } from "./credentials.js";
import { parseOrNull } from "./results.js";
import type { Settings } from "./settings.js";
import { after } from "./time.js";

// Long enough for a component that subscribes again to find the socket still open.
const LINGER_MS = 200;

export interface Listener {
  result(result: unknown): void;
  end(error?: Error): void;
}

/** One WebSocket and its subscriptions. It never reconnects: when it fails, they all end. */
export class Socket {
  isClosed = false;
  readonly #settings: Settings;
  readonly #socket: WebSocket;
  readonly #open = new Map<string, { body: string; listener: Listener }>();
  #isAccepted = false;
  #lastId = 0;
  #cancelSilence = () => {};
  #cancelLinger = () => {};

  constructor(
    settings: Settings,
    readonly credential: Credential,
  ) {
    this.#settings = settings;
    try {
      this.#socket = new WebSocket(settings.url.replace("http", "ws"), "graphql-transport-ws");
    } catch (cause) {
      throw new BadInput(`transport: cannot open a WebSocket here: ${cause}`, { cause });
    }
    this.#socket.onopen = () =>
      this.#send({ type: "connection_init", payload: credential.headers });
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = ({ code }) => this.#close(this.#errorOf(code));
    // Node.js reports a failure to connect with no close event.
    this.#socket.onerror = () => this.#close(new Unavailable(`no answer from ${settings.url}`));
    this.#expectMessage();
  }

  get size(): number {
    return this.#open.size;
  }

  /** Returns the function that unsubscribes. */
  subscribe(body: string, listener: Listener): () => void {
    const id = String(++this.#lastId);
    this.#cancelLinger();
    this.#open.set(id, { body, listener });
    if (this.#isAccepted) this.#start(id, body);
    return () => {
      if (this.#remove(id) && this.#isAccepted) this.#send({ id, type: "complete" });
    };
  }

  #start(id: string, body: string): void {
    this.#socket.send(`{"id":"${id}","type":"subscribe","payload":${body}}`);
  }

  #send(message: object): void {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  #remove(id: string): boolean {
    if (!this.#open.delete(id)) return false;
    if (!this.size) this.#cancelLinger = after(LINGER_MS, () => this.#close());
    return true;
  }

  #receive(text: string): void {
    this.#expectMessage();
    const { type, id, payload } = Object(parseOrNull(text));
    const listener = this.#open.get(id)?.listener;
    if (type === "next") {
      listener?.result(payload);
    } else if (type === "error" || type === "complete") {
      this.#remove(id);
      if (type === "error") listener?.result({ errors: payload });
      listener?.end();
    } else if (type === "connection_ack") {
      this.#isAccepted = true;
      for (const [each, { body }] of this.#open) this.#start(each, body);
    } else if (type === "ping") {
      this.#send({ type: "pong" });
    } else if (type !== "pong") {
      // To skip it might be to skip a change.
      this.#close(new Unavailable(`${this.#settings.url} sent a message that cannot be read`));
    }
  }

  /** After sleep or a change of network, a socket can be dead and yet never close. */
  #expectMessage(): void {
    const { silenceMs, url } = this.#settings;
    this.#cancelSilence();
    this.#cancelSilence = after(silenceMs / 2, () => {
      if (this.#isAccepted) this.#send({ type: "ping" });
      this.#cancelSilence = after(silenceMs / 2, () =>
        this.#close(new Unavailable(`no answer from ${url} in ${silenceMs} ms`)),
      );
    });
  }

  #errorOf(code: number): Error {
    if (code === 4401 || code === 4403) {
      const error = new Unauthenticated("the key or token is missing, unknown, expired or revoked");
      this.credential.discard(error);
      return error;
    }
    return code === 1009
      ? new LimitExceeded("a subscription is larger than the server allows")
      : new Unavailable(`${this.#settings.url} closed the connection with code ${code}`);
  }

  #close(error?: Error): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#cancelSilence();
    this.#cancelLinger();
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    for (const { listener } of this.#open.values()) listener.end(error);
    this.#open.clear();
  }
}
