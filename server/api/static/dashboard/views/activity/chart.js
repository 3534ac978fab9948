import { COUNTING, useLive } from "../../api/live.js";
import {
  capitalized,
  compact,
  counted,
  day,
  moment,
  month,
  number,
  words,
  year,
} from "../../format.js";
import { KINDS } from "../../parts/memory.js";
import { Empty, Pending } from "../../parts/notices.js";
import { html } from "../../vendor/preact.js";

const EXTENT = `query Extent($scope: [String!]!, $reach: Reach!) {
  oldest: memories(scope: $scope, reach: $reach, filter: { anyValidity: true }, order: OLDEST_FIRST, first: 1) { nodes { occurredAt } }
  newest: memories(scope: $scope, reach: $reach, filter: { anyValidity: true }, first: 1) { nodes { occurredAt } }
}`;
const COUNTS = `query Counts($scope: [String!]!, $reach: Reach!, $interval: Interval!, $timeZone: String!) {
  memoryCounts(scope: $scope, reach: $reach, filter: { anyValidity: true }, interval: $interval, timeZone: $timeZone, groupBy: KIND) {
    start group count
  }
}`;
const DAY_MS = 86_400_000;
const INTERVALS = [
  { name: "MINUTE", ms: 60_000, label: moment },
  { name: "HOUR", ms: 3_600_000, label: moment },
  { name: "DAY", ms: DAY_MS, label: day },
  { name: "WEEK", ms: 7 * DAY_MS, label: day },
  { name: "MONTH", ms: 30.44 * DAY_MS, label: month },
  { name: "YEAR", ms: 365.25 * DAY_MS, label: year },
];
const MOST_BARS = 62;
const FEWEST_SLOTS = 12;

export function Chart({ span }) {
  const { data, error } = useLive((ask) => loadBars(ask, span), [span], COUNTING);
  function body() {
    if (!data) return html`<${Pending} error=${error} />`;
    return data.bars.length ? html`<${Bars} ...${data} />` : html`<${Empty}>No memories yet.<//>`;
  }
  return html`
    <section class="card">
      <header>
        <h2>
          Memories over time${" "}
          <span class="muted">${data?.interval && `by ${words(data.interval.name)}`}</span>
        </h2>
      </header>
      ${body()}
    </section>
  `;
}

async function loadBars(ask, span) {
  const { oldest, newest } = await ask(EXTENT, span);
  const length = Date.parse(newest.nodes[0]?.occurredAt) - Date.parse(oldest.nodes[0]?.occurredAt);
  if (Number.isNaN(length)) return { bars: [] };
  const interval = INTERVALS.find(({ ms }) => length / ms < MOST_BARS) ?? INTERVALS.at(-1);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const { memoryCounts } = await ask(COUNTS, { ...span, interval: interval.name, timeZone });
  const bars = [...Map.groupBy(memoryCounts, ({ start }) => start)].map(([start, parts]) => ({
    start: Date.parse(start),
    parts: parts.sort((a, b) => KINDS.indexOf(a.group) - KINDS.indexOf(b.group)),
    total: parts.reduce((total, { count }) => total + count, 0),
  }));
  return { interval, bars };
}

function Bars({ interval, bars }) {
  const slotOf = (bar) => Math.round((bar.start - bars[0].start) / interval.ms);
  const slots = Math.max(slotOf(bars.at(-1)) + 1, FEWEST_SLOTS);
  const tallest = Math.max(...bars.map(({ total }) => total));
  const kinds = KINDS.filter((kind) =>
    bars.some(({ parts }) => parts.some(({ group }) => group === kind)),
  );
  const describe = ({ start, total }) =>
    `${interval.label(start)}: ${counted(total, "memory", "memories")}`;
  const place = (bar) => ({
    left: `${(100 * slotOf(bar)) / slots}%`,
    width: `${80 / slots}%`,
    height: `${(100 * bar.total) / tallest}%`,
  });
  return html`
    <div class="chart">
      <div class="scale">
        <span title=${number(tallest)}>${compact(tallest)}</span><span>0</span>
      </div>
      <div class="bars">
        ${bars.map(
          (bar) => html`
            <div
              key=${bar.start}
              class="bar"
              role="img"
              aria-label=${describe(bar)}
              title=${describe(bar)}
              style=${place(bar)}
            >
              ${bar.parts.map(({ group, count }) => html`<span class=${`hue-${KINDS.indexOf(group)}`} style=${{ flexGrow: count }} />`)}
            </div>
          `,
        )}
      </div>
      <div class="axis">
        <span>${interval.label(bars[0].start)}</span>
        <span
          >${interval.label(slots > FEWEST_SLOTS ? bars.at(-1).start : bars[0].start + (slots - 0.5) * interval.ms)}</span
        >
      </div>
    </div>
    <footer>
      <div class="legend">
        ${kinds.map((kind) => html`<span class=${`hue-${KINDS.indexOf(kind)}`}>${capitalized(kind)}</span>`)}
      </div>
    </footer>
  `;
}
