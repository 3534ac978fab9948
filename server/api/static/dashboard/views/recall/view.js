import { useChangesAbove } from "../../api/above.js";
import { useSubscription } from "../../api/subscription.js";
import { capitalized, counted, number } from "../../format.js";
import { Choice, SettlingInput } from "../../parts/controls.js";
import { BYLINE_FIELDS } from "../../parts/memory.js";
import { Empty, Pending } from "../../parts/notices.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { Hits } from "./hits.js";
import { Reading, recallSpan } from "./reading.js";
import { isWeak } from "./reasons.js";

const LIVE_RECALL = `subscription Recall($scope: [String!]!, $reach: Reach!, $query: String!, $mode: RecallMode!, $first: Int!) {
  liveRecall(scope: $scope, reach: $reach, query: $query, mode: $mode, first: $first) {
    hits { relevance excerpt supersededBy { id text occurredAt } signals { name contribution } memory { ${BYLINE_FIELDS} } }
    report { milliseconds passages unavailable { lane reason } }
  }
}`;
const MODES = ["KEYWORD", "BALANCED", "DEEP"];

export function Recall({ span }) {
  const mode = MODES.includes(param("mode")) ? param("mode") : "BALANCED";
  const modes = MODES.map((each) => [each, capitalized(each)]);
  return html`
    <div class="toolbar">
      <${Question} />
      <${Choice} label="Mode" options=${modes} value=${mode} onChange=${(mode) => go({ mode })} />
    </div>
    <section class="card fill"><${Answers} span=${span} mode=${mode} first=${10} /></section>
  `;
}

export function Question() {
  const ask = (q) => go({ q }, { replace: true });
  return html`<${SettlingInput}
    class="question"
    aria-label="Question"
    placeholder="Ask a question"
    dir="auto"
    value=${param("q")}
    onSettle=${ask}
  />`;
}

export function Answers({ span: shown, mode, first }) {
  const span = recallSpan(shown);
  // A hit from a scope above may be open in the pane when it is erased.
  useChangesAbove(shown);
  const query = param("q")?.trim();
  const { data, error } = useSubscription(LIVE_RECALL, query ? { ...span, query, mode, first } : null);
  const { hits, report } = data?.liveRecall ?? {};

  function body() {
    if (!query)
      return html`<${Empty}
        >Ask what an agent would ask. The hits are ranked again as memories arrive.<//
      >`;
    if (!hits) return html`<${Pending} error=${error} />`;
    if (!hits.length) return html`<${Empty}>Nothing answers that yet.<//>`;
    return html`
      ${hits.every(isWeak) && html`<p class="closest muted">Nothing matches well. These come closest.</p>`}
      <${Hits} hits=${hits} query=${query} scope=${span.scope} />
    `;
  }

  const effort = report && `${counted(report.passages, "passage")} in ${number(Math.ceil(report.milliseconds))} ms`;
  return html`
    <${Reading} span=${span} effort=${effort} />
    ${report?.unavailable.map(({ lane, reason }) => html`<p class="warning">Ranked without ${lane.toLowerCase()}: ${reason}</p>`)}
    <div class="scroll">${body()}</div>
  `;
}
