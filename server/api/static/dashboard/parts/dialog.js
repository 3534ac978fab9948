import { html, useLayoutEffect, useRef } from "../vendor/preact.js";
import { Problem } from "./notices.js";
import { useSubmit } from "./submit.js";

/** A modal form that closes once `action` has succeeded. */
export function FormDialog({ title, verb, isDestructive, action, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const close = () => dialog.current?.close();
  const { submit, error, isBusy } = useSubmit((fields) => action(fields).then(close));
  return html`
    <dialog ref=${dialog} class="card" aria-label=${title} onClose=${onClose}>
      <form class="form" onSubmit=${submit}>
        <h2>${title}</h2>
        ${children}
        <${Problem} error=${error} />
        <div class="actions">
          <button type="button" onClick=${close}>Cancel</button>
          <button class=${isDestructive ? "danger" : "primary"} aria-disabled=${isBusy}>
            ${verb}
          </button>
        </div>
      </form>
    </dialog>
  `;
}
