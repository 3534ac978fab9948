// What is true now about a person.
import { useChangesAbove } from "../../api/above.js";
import { COUNTING, useLive, useQuery } from "../../api/live.js";
import { mayChange } from "../../api/viewer.js";
import { Empty, Pending } from "../../parts/notices.js";
import { go, Link, param, toView } from "../../route.js";
import { html, useState } from "../../vendor/preact.js";
import { addRelation } from "../relations/dialogs.js";
import { nameOf, OTHER_TOPIC, TOPICS, topicOf } from "../relations/wording.js";
import { ScopesBelow } from "./below.js";
import { Card, LineRow, NoteRow } from "./lines.js";
import { readProfile } from "./reading.js";

/** @typedef {import("./reading.js").Reading} Reading */

const SPEAKERS = `query ProfileSpeakers($scope: [String!]!) {
  memoryCounts(scope: $scope, groupBy: SPEAKER, first: 100) { group }
}`;
const PAGES_AT_A_TIME = 3;

/** @param {{ span: import("../../api/span.js").Span }} props */
export function Profile({ span }) {
  const { scope } = span;
  const person = param("person");
  const [pages, setPages] = useState(PAGES_AT_A_TIME);
  const wanted = { scope, person, pages };
  useChangesAbove(span);
  /** @type {{ data?: Reading, error?: Error }} */
  const { data, error } = useLive(
    (/** @type {import("./reading.js").Ask} */ ask) => readProfile(ask, wanted),
    wanted,
    { types: ["MEMORY", "ENTITY", "RELATION"] },
  );
  /** @type {{ group: string | null }[]} */
  const counts = useQuery(SPEAKERS, { scope }, COUNTING).data?.memoryCounts ?? [];
  const speakers = counts.flatMap(({ group }) => group ?? []);
  const subject = data?.subject;
  const own = subject?.scope.length === scope.length ? subject : undefined;
  return html`
    <div class="toolbar">
      <h2 class="whose">${subject ? html`<bdi>${nameOf(subject)}</bdi>` : "Profile"}</h2>
      <${People} speakers=${speakers} person=${person} />
      ${own && mayChange(scope) && html`<button onClick=${() => addRelation({ scope, subject: own })}>Add a line</button>`}
    </div>
    <${ScopesBelow} scope=${scope} />
    ${data && !data.lines.length && html`<${Nothing} subject=${subject} person=${person} speakers=${speakers} />`}
    ${data ? html`<${Cards} reading=${data} scope=${scope} />` : html`<${Pending} error=${error} />`}
    ${data?.hasMore.lines && html`<button onClick=${() => setPages(pages + PAGES_AT_A_TIME)}>Show older lines</button>`}
  `;
}

/** @param {{ speakers: string[], person?: string }} props */
function People({ speakers, person }) {
  if (speakers.length < 2 && !person) return null;
  const names = [...new Set([...speakers, ...(person ? [person] : [])])];
  /** @param {{ currentTarget: HTMLSelectElement }} event */
  const choose = ({ currentTarget }) => go({ person: currentTarget.value });
  return html`
    <select aria-label="Person" value=${person ?? ""} onChange=${choose}>
      <option value="">The scope's user</option>
      ${names.map((name) => html`<option key=${name} value=${name}>${name}</option>`)}
    </select>
  `;
}

/** @param {{ subject: Reading["subject"], person?: string, speakers: string[] }} props */
function Nothing({ subject, person, speakers }) {
  if (subject) return html`<${Empty}>Nothing is known to be true of this person now.<//>`;
  if (person) return html`<${Empty}>Nobody of that name is known here.<//>`;
  if (speakers.length < 2) {
    return html`<${Empty}>Nobody has spoken of themselves in this scope yet.<//>`;
  }
  return html`
    <${Empty}>
      Several people speak here. Whose profile do you want?
      <div class="chips">
        ${speakers.map((name) => html`<${Link} key=${name} class="chip" to=${{ person: name }}><bdi>${name}</bdi><//>`)}
      </div>
    <//>
  `;
}

/** @param {{ reading: Reading, scope: string[] }} props */
function Cards({ reading: { lines, replaced, past, future, blocks, facts, hasMore }, scope }) {
  /** @param {Reading["lines"]} some */
  const rows = (some, isPast = false) =>
    some.map(
      (line) =>
        html`<${LineRow} key=${line.id} line=${line} scope=${scope} replaced=${replaced.get(line.id)} isPast=${isPast} />`,
    );
  /** @param {Reading["facts"]} some */
  const notes = (some) =>
    some.map((note) => html`<${NoteRow} key=${note.id} note=${note} scope=${scope} />`);
  /** @param {string} kind */
  const all = (kind) =>
    html`<${Link} to=${toView(null, { kind })}>These are the most important. See all.<//>`;
  /** @param {string} title @param {unknown[]} items @param {unknown} [footer] */
  const card = (title, items, footer) =>
    items.length > 0 && html`<${Card} key=${title} title=${title} footer=${footer}>${items}<//>`;

  const topics = [...Object.keys(TOPICS), OTHER_TOPIC].map((topic) =>
    card(topic, rows(lines.filter(({ predicate }) => topicOf(predicate) === topic))),
  );
  return html`
    <div class="beliefs">
      ${card("Pinned", notes(blocks), hasMore.blocks && all("BLOCK"))} ${topics}
      ${card("Facts", notes(facts), hasMore.facts && all("FACT"))}
      ${card("Not yet true", rows(future))} ${card("No longer true", rows(past, true))}
    </div>
  `;
}
