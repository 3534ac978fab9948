import { starterTabs } from "./tabs.js";
import {
  GraphiQL,
  createClient,
  createElement,
  createRoot,
  getOperationAST,
} from "./vendor/graphiql.js";

const EVENTS_SHOWN = 50;
const endpoint = location.origin + location.pathname;

function fetcher(request, { headers, documentAST } = {}) {
  const operation = documentAST && getOperationAST(documentAST, request.operationName);
  const send = operation?.operation === "subscription" ? subscribe : post;
  return send(request, new Headers(headers ?? {}));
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
  if (cause instanceof CloseEvent) return `The socket closed: ${cause.code} ${cause.reason}`.trim();
  return cause.message ?? "The server cannot be reached.";
}

createRoot(document.getElementById("graphiql")).render(
  createElement(GraphiQL, { fetcher, defaultTabs: starterTabs }),
);
