import { type Data, dataOf } from "./results.js";
import type { Settings } from "./settings.js";
import { Socket } from "./socket.js";
import { onAbort, unlessAborted } from "./time.js";

// Half of what a server allows by default.
const SUBSCRIPTIONS_PER_SOCKET = 50;
const MOST_UNREAD = 1000;

/** Shares as few WebSockets as it can among a client's subscriptions. */
export class Sockets {
  readonly #settings: Settings;
  #sockets: Socket[] = [];

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** One connection's results of a subscription. */
  async *stream(body: string, signal?: AbortSignal): AsyncGenerator<Data> {
    const credential = await unlessAborted(this.#settings.credentials.get(), signal);
    this.#sockets = this.#sockets.filter((each) => !each.isClosed);
    let socket = this.#sockets.find(
      (each) => each.credential === credential && each.size < SUBSCRIPTIONS_PER_SOCKET,
    );
    if (!socket) {
      socket = new Socket(this.#settings, credential);
      this.#sockets.push(socket);
    }

    const unread: unknown[] = [];
    let ending: { error: Error | undefined } | undefined;
    let wake = () => {};
    const end = (error?: Error) => {
      ending ??= { error };
      unsubscribe();
      wake();
    };
    const result = (each: unknown) => {
      // A WebSocket cannot be paused, so a reader that is far behind resumes from a cursor later.
      if (unread.push(each) >= MOST_UNREAD && Object(each).data?.changes?.cursor) end();
      wake();
    };
    const unsubscribe = socket.subscribe(body, { result, end });
    const release = onAbort(signal, () => end());
    try {
      while (unread.length || !ending) {
        for (const each of unread.splice(0)) yield dataOf(each, this.#settings.url);
        if (unread.length || ending) continue;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      if (ending.error) throw ending.error;
    } finally {
      release();
      unsubscribe();
    }
  }
}
