import { useSubscription } from "../../api/subscription.js";
import { capitalized, counted, number } from "../../format.js";
import { Choice, SettlingInput } from "../../parts/controls.js";
import { BYLINE_FIELDS } from "../../parts/memory.js";
import { Empty, Pending } from "../../parts/notices.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { Hits, Legend } from "./hits.js";

const LIVE_RECALL = `subscription Recall($scope: [String!]!, $reach: Reach!, $query: String!, $mode: RecallMode!, $first: Int!) {
  liveRecall(scope: $scope, reach: $reach, query: $query, mode: $mode, first: $first) {
    hits { relevance excerpt supersededBy { id } signals { name contribution } memory { ${BYLINE_FIELDS} } }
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

export function Answers({ span, mode, first }) {
  const query = param("q")?.trim();
  const { data, error } = useSubscription(LIVE_RECALL, query ? { ...span, query, mode, first } : null);
  const recall = data?.liveRecall;
  if (!query)
    return html`<${Empty}
      >Ask what an agent would ask. The hits are ranked again as memories arrive.<//
    >`;
  if (!recall) return html`<${Pending} error=${error} />`;
  const { hits, report } = recall;
  const effort = `${counted(report.passages, "passage")} in ${number(Math.ceil(report.milliseconds))} ms`;
  return html`
    ${report.unavailable.map(({ lane, reason }) => html`<p class="warning">Ranked without ${lane.toLowerCase()}: ${reason}</p>`)}
    <div class="scroll">
      ${hits.length ? html`<${Hits} hits=${hits} query=${query} scope=${span.scope} />` : html`<${Empty}>Nothing answers that yet.<//>`}
    </div>
    <footer>
      <${Legend} hits=${hits} />
      <span>${effort}</span>
    </footer>
  `;
}
