// Subscriptions, over one WebSocket.
import { createClient } from "../vendor/graphql-ws.js";
import { ApiError, credentials, endpoint, locked } from "./http.js";

const KEY_REFUSED = 4403;
const SILENCE_MS = 10_000;
const LONGEST_RETRY_MS = 4000;
const PASSING = ["UNAVAILABLE", "INTERNAL", "CURSOR_EXPIRED", "BAD_CURSOR"];

let pongDeadline;
const client = createClient({
  url: endpoint.replace(/^http/, "ws"),
  connectionParams: credentials,
  connectionAckWaitTimeout: SILENCE_MS,
  keepAlive: SILENCE_MS,
  // The library would subscribe again with the first variables, and so with a stale cursor.
  retryAttempts: 0,
  on: {
    // After sleep or a change of network, a socket can be dead and yet never close.
    ping(received) {
      if (!received) pongDeadline = setTimeout(() => client.terminate(), SILENCE_MS);
    },
    message: () => clearTimeout(pongDeadline),
    closed: () => clearTimeout(pongDeadline),
  },
});

/**
 * Keeps a subscription open until the returned function is called. `variables` is called for each
 * try. `interrupted` is told the error, and whether another try follows.
 */
export function subscribe(query, variables, { next, interrupted }) {
  let failures = 0;
  let retry;
  let close;

  function open() {
    let isOpen = true;
    const unsubscribe = client.subscribe(
      { query, variables: variables() },
      {
        next({ data, errors }) {
          if (!isOpen) return;
          if (errors) return fail(errors);
          failures = 0;
          next(data);
        },
        error: (cause) => isOpen && fail(cause),
        complete: () => isOpen && fail(),
      },
    );
    close = () => {
      isOpen = false;
      unsubscribe();
    };
  }

  function fail(cause) {
    close();
    if (cause?.code === KEY_REFUSED) locked.value = true;
    const error = Array.isArray(cause)
      ? ApiError.from(cause)
      : new ApiError("The connection was lost.", "UNAVAILABLE");
    const willRetry = PASSING.includes(error.code);
    const delay = Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS);
    if (willRetry) retry = setTimeout(open, delay * (0.5 + Math.random() / 2));
    interrupted(error, willRetry);
  }

  open();
  return () => {
    clearTimeout(retry);
    close();
  };
}
