import { type ReactNode, StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Client } from "reverie-client";
import { type LiveState, useMemories, useProfile, useRecall } from "reverie-client/react";

declare const REVERIE_URL: string;

const client = new Client({ url: REVERIE_URL });

function App() {
  const [scope, setScope] = useState("ana");
  return (
    <>
      <header>
        <h1>Reverie in React</h1>
        <label>
          Scope <input value={scope} onChange={(event) => setScope(event.target.value)} />
        </label>
      </header>
      {scope && (
        <main>
          <Memories scope={scope} />
          <Recall scope={scope} />
          <Profile scope={scope} />
        </main>
      )}
    </>
  );
}

function Memories({ scope }: { scope: string }) {
  const list = useMemories(client, { scope, first: 5 });
  const [draft, setDraft] = useState("");
  const [failure, setFailure] = useState("");
  const report = (error: Error) => setFailure(error.message);

  async function remember() {
    setFailure("");
    await client.remember(draft, { scope, role: "user", wait: false });
    setDraft((now) => (now === draft ? "" : now));
  }

  return (
    <Panel title="Memories" state={list}>
      <form action={() => remember().catch(report)}>
        <input
          aria-label="Something to remember"
          placeholder="I live in Oslo."
          required
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <button type="submit">Remember</button>
      </form>
      {failure && <p role="alert">{failure}</p>}
      <ul>
        {list.memories.map(({ id, text }) => (
          <li key={id}>
            <span>{text}</span>
            <button type="button" onClick={() => client.forget(id).catch(report)}>
              Forget
            </button>
          </li>
        ))}
      </ul>
      {list.hasMore && (
        <button type="button" disabled={list.loadingMore} onClick={list.loadMore}>
          Show more
        </button>
      )}
    </Panel>
  );
}

function Recall({ scope }: { scope: string }) {
  const [query, setQuery] = useState("Where do I live?");
  const recall = useRecall(client, query, { scope, first: 3 });
  return (
    <Panel title="Recall" state={recall}>
      <input aria-label="Query" value={query} onChange={(event) => setQuery(event.target.value)} />
      <ul>
        {recall.hits.map(({ memory, excerpt, relevance, supersededBy }) => (
          <li key={memory.id}>
            <span>{excerpt}</span>
            <small>{supersededBy ? "outdated" : `${Math.round(100 * relevance)}%`}</small>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Profile({ scope }: { scope: string }) {
  const { profile, ...state } = useProfile(client, { scope });
  return (
    <Panel title="Profile" state={state}>
      <ul>
        {profile?.relations.map(({ id, predicate, object }) => (
          <li key={id}>
            <small>{predicate.replaceAll("_", " ")}</small>
            <span>{object?.name}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function Panel(props: { title: string; state: LiveState; children: ReactNode }) {
  const { loading, error, connection, retry } = props.state;
  return (
    <section aria-label={props.title} aria-busy={loading}>
      <div className="title">
        <h2>{props.title}</h2>
        <output className={connection}>{connection}</output>
      </div>
      {error && (
        <p role="alert">
          {error.message}{" "}
          <button type="button" onClick={retry}>
            Try again
          </button>
        </p>
      )}
      {props.children}
    </section>
  );
}

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
