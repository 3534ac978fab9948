// The URL holds each end as a moment, so a link shows the same memories in every time zone.
// Older links hold days, as `from` and `to`, which are the reader's own.
import { moment } from "../../format.js";
import { SettlingInput } from "../../parts/controls.js";
import { go, param } from "../../route.js";
import { html } from "../../vendor/preact.js";
import { midnight } from "./times.js";

const ENDS = {
  since: { label: "From", dayName: "from", daysLater: 0 },
  until: { label: "To", dayName: "to", daysLater: 1 },
};
const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:[\d.]+)?(Z|[+-]\d\d:\d\d)$/;

/** @param {keyof typeof ENDS} name */
export function endInUrl(name) {
  const { dayName, daysLater } = ENDS[name];
  const given = param(name) ?? "";
  return MOMENT.test(given) && !Number.isNaN(Date.parse(given))
    ? given
    : midnight(param(dayName), daysLater);
}

/**
 * The first or last day that is included, as whoever chose it saw it.
 * @param {keyof typeof ENDS} name
 */
function dayOf(name) {
  const end = endInUrl(name);
  if (!end) return "";
  // A millisecond before the end is within the last day.
  const time = Date.parse(`${end.slice(0, 16)}Z`) - (name === "until" ? 1 : 0);
  return new Date(time).toISOString().slice(0, 10);
}

/** @param {{ name: keyof typeof ENDS }} props */
export function DateFilter({ name }) {
  const { label, dayName, daysLater } = ENDS[name];
  /** @param {string} day */
  function set(day) {
    go({ [name]: midnight(day, daysLater), [dayName]: null }, { replace: true });
  }
  return html`<label>
    ${label}<${SettlingInput} type="date" max="9998-12-31" value=${dayOf(name)} onSettle=${set} />
  </label>`;
}

/** Says what the days come to here, if they were chosen in another time zone. */
export function OtherZone() {
  const names = /** @type {const} */ (["since", "until"]).filter(endInUrl);
  const isLocal = names.every(
    (name) =>
      Date.parse(endInUrl(name) ?? "") ===
      Date.parse(midnight(dayOf(name), ENDS[name].daysLater) ?? ""),
  );
  if (isLocal) return null;
  const ends = names.map((name) => `${name} ${moment(endInUrl(name))}`);
  return html`<p class="muted other-zone">These dates were chosen in another time zone. In yours: ${ends.join(", ")}.</p>`;
}
