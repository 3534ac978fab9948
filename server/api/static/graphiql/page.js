import { starterTabs } from "./tabs.js";
import {
  GraphiQL,
  createClient,
  createElement,
  createRoot,
  getOperationAST,
  parse,
} from "./vendor/graphiql.js";

const EVENTS_SHOWN = 50;
const FORBIDDEN = 4403;
const endpoint = location.origin + location.pathname;

function fetcher(request, { headers } = {}) {
  const operation = operationOf(request);
  const send = operation?.operation === "subscription" ? subscribe : post;
  return send({ ...request, operationName: operation?.name?.value }, new Headers(headers ?? {}));
}

// For a moment after an edit or a change of tab, GraphiQL still names the operation before it.
function operationOf({ query, operationName }) {
  try {
    const document = parse(query);
    return getOperationAST(document, operationName) ?? getOperationAST(document);
  } catch {
    return null; // The server will say what is wrong with it.
  }
}

async function post(request, headers) {
  headers.set("content-type", "application/json");
  const response = await fetch(endpoint, { method: "POST", headers, body: JSON.stringify(request) });
  const text = await response.text();
  try {
    return JSON.parse(text);
  } catch {
    return { errors: [{ message: `HTTP ${response.status}: ${text}` }] };
  }
}

// GraphiQL shows one result at a time, so each checkpoint would hide the change before it.
// The result here is the list of recent events.
function subscribe(request, headers) {
  return {
    subscribe(observer) {
      // A browser cannot set a WebSocket's headers, so the key goes in connection_init.
      const authorization = headers.get("authorization");
      const client = createClient({
        url: endpoint.replace(/^http/, "ws"),
        connectionParams: authorization ? { authorization } : {},
        // Subscribing again in silence would hide a gap.
        retryAttempts: 0,
      });
      let newestFirst = [];
      const show = (event) => {
        newestFirst = [event, ...newestFirst].slice(0, EVENTS_SHOWN);
        observer.next({ newestFirst });
      };
      const unsubscribe = client.subscribe(request, {
        next: show,
        complete: () => observer.complete(),
        error(cause) {
          show({ errors: Array.isArray(cause) ? cause : [{ message: describe(cause) }] });
          observer.complete();
        },
      });
      return { unsubscribe };
    },
  };
}

function describe(cause) {
  if (cause.code === FORBIDDEN) return 'Refused: put {"Authorization": "Bearer KEY"} under Headers.';
  if (cause instanceof CloseEvent) return `The socket closed: ${cause.code} ${cause.reason}`.trim();
  return cause.message ?? "The server cannot be reached.";
}

createRoot(document.getElementById("graphiql")).render(
  createElement(GraphiQL, { fetcher, defaultTabs: starterTabs }),
);
