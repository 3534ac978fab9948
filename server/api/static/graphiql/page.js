import { takeIsCheckpoint, withKind } from "./checkpoints.js";
import { UNAUTHORIZED, askForKey, authorization, endpoint, identify } from "./key.js";
import { ROUNDED, hasRounded, keepExact } from "./numbers.js";
import { refit, startersFor } from "./starters.js";
import { removeStoredHeaders, rewriteTabs, storage } from "./storage.js";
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
const root = createRoot(document.getElementById("graphiql"));
let viewer = null;

function fetcher(request, { headers } = {}) {
  if (hasRounded(request.variables)) return { errors: [{ message: ROUNDED }] };
  const operation = operationOf(request);
  const send = operation?.operation === "subscription" ? subscribe : post;
  const query = send === subscribe ? withKind(request.query, operation) : request.query;
  const operationName = operation?.name?.value;
  return send({ ...request, query, operationName }, new Headers(headers ?? {}));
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
  const sent = new Headers(headers);
  if (!headers.has("authorization") && authorization()) sent.set("authorization", authorization());
  const body = JSON.stringify(request);
  const response = await fetch(endpoint, { method: "POST", headers: sent, body });
  // GraphiQL reads the schema unasked, which must not reopen a dialog that was just declined.
  const isUnasked = !viewer && request.operationName === "IntrospectionQuery";
  if (response.status === UNAUTHORIZED && !headers.has("authorization") && !isUnasked) {
    if (await renewKey()) return post(request, headers);
  }
  const text = await response.text();
  try {
    return JSON.parse(text, keepExact);
  } catch {
    return { errors: [{ message: `HTTP ${response.status}: ${text}` }] };
  }
}

// GraphiQL shows one result at a time, so each checkpoint would hide the change before it.
// The result here is the list of recent events.
function subscribe(request, headers) {
  return {
    subscribe(observer) {
      let newestFirst = [];
      let isCaughtUp = false;
      let isStopped = false;
      let stop;
      const show = (event) => {
        newestFirst = [event, ...newestFirst].slice(0, EVENTS_SHOWN);
        observer.next({ newestFirst });
      };
      const next = (event) => {
        // Later checkpoints say nothing new, and each would scroll the result back to its top.
        if (takeIsCheckpoint(event)) {
          if (isCaughtUp) return;
          isCaughtUp = true;
        }
        show(event);
      };
      const error = async (cause) => {
        const isRenewed =
          cause.code === FORBIDDEN && !headers.has("authorization") && (await renewKey());
        if (isStopped) return;
        if (isRenewed && !newestFirst.length) return open();
        show({ errors: Array.isArray(cause) ? cause : [{ message: describe(cause) }] });
        observer.complete();
      };
      const open = () => {
        // A browser cannot set a WebSocket's headers, so the key goes in connection_init.
        const bearer = headers.get("authorization") ?? authorization();
        const client = createClient({
          url: endpoint.replace(/^http/, "ws"),
          connectionParams: bearer ? { authorization: bearer } : {},
          jsonMessageReviver: keepExact,
          // Subscribing again in silence would hide a gap.
          retryAttempts: 0,
        });
        stop = client.subscribe(request, { next, error, complete: () => observer.complete() });
      };
      open();
      return {
        unsubscribe() {
          isStopped = true;
          stop();
        },
      };
    },
  };
}

function describe(cause) {
  if (cause.code === FORBIDDEN) return "The key was refused. Press play to subscribe again.";
  if (cause instanceof CloseEvent) return `The socket closed: ${cause.code} ${cause.reason}`.trim();
  return cause.message ?? "The server cannot be reached.";
}

// Whether the request that was refused can be sent again: a key for another scope starts afresh.
async function renewKey() {
  const next = await askForKey();
  if (!next) return false;
  if (JSON.stringify(next.scope) === JSON.stringify(viewer?.scope)) return true;
  render(next);
  return false;
}

function render(next) {
  viewer = next;
  if (viewer) rewriteTabs((query) => refit(query, viewer));
  root.render(
    createElement(GraphiQL, {
      key: JSON.stringify(viewer),
      fetcher,
      storage,
      shouldPersistHeaders: false,
      defaultTabs: startersFor(viewer ?? { role: "WRITE", scope: [] }),
    }),
  );
}

removeStoredHeaders();
render(await identify());
