import { COUNTING, useQuery } from "../../api/live.js";
import { canWrite } from "../../api/viewer.js";
import { write } from "../../api/write.js";
import { capitalized, counted, number, path } from "../../format.js";
import { Pending, Problem } from "../../parts/notices.js";
import { useSubmit } from "../../parts/submit.js";
import { html } from "../../vendor/preact.js";

const JOBS = `query Jobs($scope: [String!]!, $reach: Reach!) {
  stats(scope: $scope, reach: $reach) { pendingJobs failedJobs }
  failed: jobs(scope: $scope, reach: $reach, state: FAILED, first: 5) { nodes { ...Job } }
  oldest: jobs(scope: $scope, reach: $reach, first: 5) { nodes { ...Job } }
}
fragment Job on Job { id scope kind state memoryIds attempts error }`;
const RETRY =
  "mutation Retry($scope: [String!]!, $reach: Reach!) { retryJobs(scope: $scope, reach: $reach) { count } }";
const WORK = { EMBED: "Vectors", LINK: "Entities and episodes", OBSERVE: "Reading by the LLM" };

export function Jobs({ span }) {
  const { data, error } = useQuery(JOBS, span, { ...COUNTING, everyMs: 3000 });
  const retry = useSubmit(() => write(RETRY, span));
  if (!data) return html`<section class="card"><${Pending} error=${error} /></section>`;
  const { pendingJobs, failedJobs } = data.stats;
  const jobs = [
    ...data.failed.nodes,
    ...data.oldest.nodes.filter(({ state }) => state !== "FAILED"),
  ];
  const summary = jobs.length
    ? `${number(pendingJobs)} pending, ${number(failedJobs)} failed`
    : "all done";
  return html`
    <section class="card" aria-label="Jobs">
      <header>
        <h2>Jobs <span class="muted">${summary}</span></h2>
        ${failedJobs > 0 && canWrite.value && html`<form onSubmit=${retry.submit}><button>Retry the failed</button></form>`}
      </header>
      <${Problem} error=${retry.error} />
      <ul class="rows">
        ${jobs.map((job) => html`<${Job} key=${job.id} ...${job} />`)}
      </ul>
    </section>
  `;
}

function Job({ scope, kind, state, memoryIds, attempts, error }) {
  return html`
    <li class="row">
      <div class="byline">
        <span class=${`chip tinted ${state.toLowerCase()}`}>${capitalized(state)}</span>
        <span class="author">${WORK[kind] ?? capitalized(kind)}</span>
        <span>${counted(memoryIds.length, "memory", "memories")} in <bdi>${path(scope)}</bdi></span>
        ${attempts > 1 && html`<span>${attempts} tries</span>`}
      </div>
      ${error && html`<p class="text muted">${error}</p>`}
    </li>
  `;
}
