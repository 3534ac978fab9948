import { useQuery } from "../../api/live.js";
import { capitalized, moment, path } from "../../format.js";
import { html } from "../../vendor/preact.js";
import { Action, ListCard } from "./card.js";

const REMINDERS = `query Reminders($scope: [String!]!, $reach: Reach!) {
  reminders(scope: $scope, reach: $reach, first: 50) {
    totalCount nodes { id scope text state at onEvent onTopic firedAt }
  }
}`;
const FORGET = "mutation Forget($id: ID!) { forget(ids: [$id]) { count } }";

export function Reminders({ span }) {
  const { data, error } = useQuery(REMINDERS, span, { types: ["REMINDER"] });
  return html`
    <${ListCard}
      title="Reminders"
      page=${data?.reminders}
      error=${error}
      empty="Nothing waits for a time, an event or a topic."
    >
      <ul class="rows" aria-label="Reminders">
        ${data?.reminders.nodes.map(
          (each) => html`<${Reminder} key=${each.id} ...${each} within=${span.scope} />`,
        )}
      </ul>
    <//>
  `;
}

function Reminder({ id, scope, text, state, at, onEvent, onTopic, firedAt, within }) {
  const trigger = at ? moment(at) : onEvent ? `the event “${onEvent}”` : `the topic “${onTopic}”`;
  return html`
    <li class="row">
      <div class="byline">
        <span class=${`chip tinted ${firedAt ? "hue-2" : "hue-4"}`}>${capitalized(state)}</span>
        <bdi>${firedAt ? "by" : "for"} ${trigger}</bdi>
        ${scope.length !== within.length && html`<bdi class="where">${path(scope)}</bdi>`}
        ${firedAt && html`<time datetime=${firedAt}>${moment(firedAt)}</time>`}
      </div>
      <p class="text" dir="auto">${text}</p>
      <div class="actions">
        <${Action} mutation=${FORGET} variables=${{ id }} scope=${scope}>${firedAt ? "Dismiss" : "Cancel"}<//>
      </div>
    </li>
  `;
}
