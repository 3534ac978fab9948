import { capitalized, number } from "../../format.js";
import { html } from "../../vendor/preact.js";
import { Changes } from "./changes.js";
import { Chart } from "./chart.js";
import { Health } from "./health.js";
import { Jobs } from "./jobs.js";

export function Activity({ span, stats }) {
  return html`
    <dl class="totals">
      ${["memories", "entities", "relations", "episodes"].map(
        (name) =>
          html`<div class="card">
            <dt>${capitalized(name)}</dt>
            <dd>${stats ? number(stats[name]) : "…"}</dd>
          </div>`,
      )}
    </dl>
    <div class="stack"><${Chart} span=${span} /><${Health} /><${Jobs} span=${span} /></div>
    <${Changes} span=${span} />
  `;
}
