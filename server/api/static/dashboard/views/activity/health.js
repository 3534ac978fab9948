import { connection } from "../../api/state.js";
import { useLive } from "../../api/live.js";
import { isOperator } from "../../api/viewer.js";
import { capitalized, counted, number, words } from "../../format.js";
import { Pending } from "../../parts/notices.js";
import { html } from "../../vendor/preact.js";

const STATUS = `query Status {
  status {
    version model modelState parserState feedLagSeconds subscribers oplogWindowSeconds indexBytes
    attention
  }
}`;

export function Health() {
  const { data, error } = useLive(loadHealth, [connection.value.state], {
    types: [],
    everyMs: 5000,
  });
  if (!data) return html`<section class="card"><${Pending} error=${error} /></section>`;
  const figures = Object.entries(data.figures).filter(([, value]) => value);
  return html`
    <section class="card" aria-label="Health">
      <header>
        <h2>Health</h2>
        <span class=${`chip tinted ${data.attention.length ? "failed" : "created"}`}
          >${data.attention.length ? "Needs attention" : "Healthy"}</span
        >
      </header>
      ${data.attention.map((sentence) => html`<p class="warning">${sentence}</p>`)}
      <dl class="figures">
        ${figures.map(
          ([name, value]) =>
            html`<div>
              <dt>${name}</dt>
              <dd>${value}</dd>
            </div>`,
        )}
      </dl>
    </section>
  `;
}

async function loadHealth(ask) {
  const ready = await fetch("readyz")
    .then((response) => response.json())
    .catch(() => null);
  if (!ready) return { attention: ["The server cannot be reached."], figures: {} };
  const state = (name) => (name === "ok" ? "OK" : capitalized(name));
  const figures = { Database: state(ready.database), Feed: state(ready.feed) };
  if (ready.status !== "ok") return { attention: ["The server is not ready."], figures };
  const isCutOff = !["live", "connecting"].includes(connection.peek().state);
  const attention = isCutOff ? ["This page gets no live updates. Its WebSocket may be blocked."] : [];
  if (connection.peek().state !== "live") figures.Feed = isCutOff ? "Not connected" : "Connecting";
  if (!isOperator.value) return { attention, figures };
  const { status } = await ask(STATUS);
  return {
    attention: [...attention, ...status.attention],
    figures: {
      ...figures,
      "Feed lag": duration(status.feedLagSeconds),
      "Resumable for": duration(status.oplogWindowSeconds),
      Subscribers: number(status.subscribers),
      "Recall index": `${(status.indexBytes / 2 ** 20).toFixed(1)} MB`,
      Version: status.version,
      Model: `${status.model} (${words(status.modelState)})`,
      Parser: words(status.parserState),
    },
  };
}

function duration(seconds) {
  if (seconds === null) return null;
  const [unit, length] =
    [
      ["day", 86_400],
      ["hour", 3600],
      ["minute", 60],
    ].find(([, length]) => seconds >= 2 * length) ?? [];
  return unit ? counted(Math.floor(seconds / length), unit) : `${seconds.toFixed(1)} s`;
}
