// Counts what an erasure would take, asks, and counts again before it erases.
import { counted } from "../../format.js";
import { FormDialog } from "../../parts/form-dialog.js";
import { Pending } from "../../parts/notices.js";
import { html, useEffect, useState } from "../../vendor/preact.js";

/** @typedef {import("../../parts/form-dialog.js").Attempt} Attempt */
/** @typedef {import("../../parts/form-dialog.js").Fields} Fields */
/** @typedef {import("../../vendor/preact.js").ComponentChildren} Content */

/** @param {number} count */
export const memories = (count) => counted(count, "memory", "memories");

/**
 * @template {{ total: number, ids?: string[] }} Count `ids` are given if all are known
 * @param {object} props
 * @param {string} props.title
 * @param {() => Promise<Count>} props.count
 * @param {(count: Count) => Content} props.describe
 * @param {(count: Count, fields: Fields, attempt: Attempt) => Promise<string>} props.erase
 * @param {(fields: Fields) => void} [props.check] throws if the form does not confirm it
 * @param {Content} [props.children]
 */
export function EraseDialog({ title, count, describe, erase, check, children }) {
  const [{ shown, error, hasGrown }, setState] = useState(
    /** @type {{ shown?: Count, error?: Error, hasGrown?: boolean }} */ ({}),
  );
  useEffect(() => {
    count().then(
      (first) => setState((state) => (state.shown ? state : { shown: first })),
      (error) => setState((state) => ({ ...state, error })),
    );
  }, []);

  /** @type {(fields: Fields, attempt: Attempt) => Promise<string>} */
  async function action(fields, attempt) {
    check?.(fields);
    const now = await count();
    if (!shown) {
      setState({ shown: now });
      throw new Error("Nothing was erased yet. Check the count, and confirm again.");
    }
    const hasMore =
      now.total > shown.total || now.ids?.some((id) => shown.ids?.includes(id) === false);
    if (hasMore && !fields.arrivals) {
      setState({ shown: now, hasGrown: true });
      throw new Error("Nothing was erased, because more arrived. The count above is the new one.");
    }
    return erase(now, fields, attempt);
  }

  // Without this, a scope that an agent keeps writing to could never be erased.
  const arrivals = html`<label class="tick">
    <input type="checkbox" name="arrivals" required />
    Also erase the new ones, and any that arrive before I confirm
  </label>`;
  return html`
    <${FormDialog} title=${title} verb="Forget" done="Forgotten." isDestructive action=${action}>
      <div class="erasure" aria-live="polite">
        ${shown ? describe(shown) : html`<${Pending} error=${error} />`}
      </div>
      <p class="muted">
        Earlier revisions go too, and so does whatever rests only on what is erased. It cannot be
        undone.
      </p>
      ${children}${hasGrown && arrivals}
    <//>
  `;
}
