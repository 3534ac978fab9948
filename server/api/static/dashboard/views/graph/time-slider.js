import { useQuery } from "../../api/live.js";
import { day, moment } from "../../format.js";
import { html, useEffect, useRef, useState } from "../../vendor/preact.js";

const EXTENT = `query Extent($scope: [String!]!) {
  oldest: memories(scope: $scope, filter: { anyValidity: true }, order: OLDEST_FIRST, first: 1) { nodes { occurredAt } }
  newest: memories(scope: $scope, filter: { anyValidity: true }, first: 1) { nodes { occurredAt } }
  relations(scope: $scope, anyValidity: true, excludePredicates: ["mentioned_with"], first: 100) { nodes { validFrom validTo } }
}`;
const STEPS = 100;
// Browsers limit how often the URL may change.
const SETTLE_MS = 120;

/** Runs over the time in which things happened. Its last step is now, which is no `value`. */
export function TimeSlider({ scope, value, onChange }) {
  const { data } = useQuery(EXTENT, { scope }, { types: ["MEMORY", "RELATION"] });
  const [dragged, setDragged] = useState(null);
  const settling = useRef();
  useEffect(() => () => clearTimeout(settling.current), []);

  const records = Object.values(data ?? {}).flatMap(({ nodes }) => nodes);
  const times = records.flatMap(Object.values).filter(Boolean).map(Date.parse);
  if (!times.length) return null;
  const start = Math.min(...times);
  const step = Math.max((Math.max(...times) - start) / (STEPS - 1), 1);
  const timeAt = (position) =>
    position < STEPS ? new Date(start + Math.ceil(position * step)).toISOString() : null;
  const chosen = Date.parse(value);
  const position =
    dragged ??
    (Number.isNaN(chosen) ? STEPS : Math.min(Math.round((chosen - start) / step), STEPS - 1));
  const label = position === STEPS ? "Now" : moment(dragged === null ? chosen : timeAt(dragged));

  function slide({ target: { valueAsNumber } }) {
    setDragged(valueAsNumber);
    clearTimeout(settling.current);
    settling.current = setTimeout(() => {
      onChange(timeAt(valueAsNumber));
      setDragged(null);
    }, SETTLE_MS);
  }

  return html`
    <footer class="time-slider">
      <span>${day(start)}</span>
      <input
        type="range"
        aria-label="Valid time"
        aria-valuetext=${label}
        max=${STEPS}
        value=${position}
        onInput=${slide}
      />
      <span class="chosen">True at: <b>${label}</b></span>
    </footer>
  `;
}
