import { clip, day } from "../../format.js";
import { Link } from "../../route.js";
import { html } from "../../vendor/preact.js";

/**
 * Leads from a superseded hit to the memory that replaced it.
 * @param {{ memory: { id: string, text: string, occurredAt: string } }} props
 */
export function Replacement({ memory: { id, text, occurredAt } }) {
  return html`
    <${Link} class="replacement" to=${{ open: id }}>
      Replaced on ${day(occurredAt)} by${" "}
      <span class="text clamped" dir="auto">${clip(text, 200)}</span>
    <//>
  `;
}
