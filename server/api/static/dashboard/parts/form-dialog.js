import { locked } from "../api/client.js";
import { Unconfirmed, write } from "../api/write.js";
import { splitError } from "../errors.js";
import { Conflict, randomKey } from "../vendor/client.js";
import { html, useContext, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { RemoveDialog } from "./dialog-host.js";
import { FormError } from "./field.js";
import { Problem } from "./notices.js";
import { notify } from "./status.js";

/**
 * @typedef {import("../vendor/preact.js").ComponentChildren} Content
 * @typedef {Record<string, string>} Fields
 *
 * @typedef {object} Attempt
 * @property {typeof write} write gives a mutation's `$idempotencyKey` the same key on each try
 * @property {number | undefined} ifRevision
 *
 * @typedef {object} Theirs the record as it is now
 * @property {number} revision
 * @property {Content} version
 * @property {boolean} [isSame] whether it already has the edit, as after a lost answer
 *
 * @typedef {object} Props
 * @property {string} title
 * @property {string} verb
 * @property {string} done the status message, unless `action` returns one
 * @property {(fields: Fields, attempt: Attempt) => Promise<any>} action
 * @property {boolean} [isDestructive]
 * @property {Record<string, string>} [fieldFor] fields by the API's names, where they differ
 * @property {number} [revision] that of the record being edited
 * @property {(fields: Fields) => Promise<Theirs>} [readTheirs] called after a CONFLICT
 * @property {Content} [children]
 *
 * @typedef {{ error?: Error, field?: string, theirs?: Theirs }} Failure
 */

const EARLIER_TRY = "Your earlier try, which differed, may have been done too.";

/**
 * A modal form that closes once `action` has succeeded. Show it with `openDialog`.
 * @param {Props} props
 */
export function FormDialog(props) {
  const { title, verb, isDestructive, revision, children } = props;
  const remove = useContext(RemoveDialog);
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [idempotencyKey] = useState(randomKey);
  const [state, setState] = useState(/** @type {Failure & { isBusy?: boolean }} */ ({}));
  // Handlers read this, since two key presses can come before one render.
  const progress = useRef({ isBusy: false, unconfirmed: new Set() }).current;

  useLayoutEffect(() => {
    if (locked.value) dialog.current?.close();
    else dialog.current?.showModal();
  }, [locked.value]);
  useLayoutEffect(() => {
    const invalid = dialog.current?.querySelector("[aria-invalid=true], .theirs");
    if (invalid instanceof HTMLElement && !state.isBusy) invalid.focus();
  }, [state]);

  /** @param {number | undefined} ifRevision */
  async function save(ifRevision) {
    const form = dialog.current?.querySelector("form");
    if (progress.isBusy || !form?.reportValidity()) return;
    const fields = /** @type {Fields} */ (Object.fromEntries(new FormData(form)));
    /** @type {typeof write} */
    const writeOnce = (mutation, given) =>
      write(mutation, mutation.includes("$idempotencyKey") ? { idempotencyKey, ...given } : given);
    progress.isBusy = true;
    setState(({ theirs }) => ({ theirs, isBusy: true }));
    const outcome = await attempt(props, fields, { write: writeOnce, ifRevision });
    progress.isBusy = false;
    if (typeof outcome === "string") {
      progress.unconfirmed.delete(JSON.stringify(fields));
      const doubt = progress.unconfirmed.size ? ` ${EARLIER_TRY}` : "";
      progress.unconfirmed.clear();
      dialog.current?.close();
      remove();
      return notify(outcome + doubt);
    }
    if (outcome.error instanceof Unconfirmed) progress.unconfirmed.add(JSON.stringify(fields));
    if (dialog.current?.open === false && !locked.value) {
      notify("");
      dialog.current.showModal();
    }
    setState({ ...outcome, field: outcome.error && fieldOf(outcome.error, form, props.fieldFor) });
  }

  function onClose() {
    if (dialog.current?.open || locked.value) return;
    // It stays on the page, unseen, to come back with the draft if the save fails.
    if (progress.isBusy) {
      return notify("Already sent, so it cannot be cancelled. Waiting for the server…", {
        stays: true,
      });
    }
    if (progress.unconfirmed.size) notify("The last try was not confirmed. It may have been done.");
    remove();
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    save(revision);
  }

  const { error, field, theirs, isBusy = false } = state;
  const conflict = html`
    <div class="theirs" role="alert" tabindex="-1">
      <p>This changed while you were editing, so yours is not saved. It now reads:</p>
      ${theirs?.version}
      <button type="button" aria-disabled=${isBusy} onClick=${() => save(theirs?.revision)}>
        Overwrite with mine
      </button>
    </div>
  `;
  return html`
    <dialog ref=${dialog} class="card" aria-label=${title} onClose=${onClose}>
      <form class="form" onSubmit=${submit}>
        <h2>${title}</h2>
        <${FormError.Provider} value=${state}>${children}<//>
        ${!field && html`<${Problem} error=${error} />`}
        ${theirs && conflict}
        <div class="actions">
          <span class="muted" role="status">${isBusy && "Waiting for the server…"}</span>
          <button type="button" onClick=${() => dialog.current?.close()}>
            ${isBusy ? "Close" : "Cancel"}
          </button>
          <button class=${isDestructive ? "danger" : "primary"} aria-disabled=${isBusy}>
            ${verb}
          </button>
        </div>
      </form>
    </dialog>
  `;
}

/**
 * @param {Props} props
 * @param {Fields} fields
 * @param {Attempt} how
 * @returns {Promise<string | Failure>} the status message, if it succeeded
 */
async function attempt({ action, done, readTheirs }, fields, how) {
  try {
    try {
      const message = await action(fields, how);
      return typeof message === "string" ? message : done;
    } catch (error) {
      const theirs = error instanceof Conflict && (await readTheirs?.(fields));
      // With the revision unchanged, what clashed was something else, such as a name.
      if (!theirs || theirs.revision === how.ifRevision) throw error;
      return theirs.isSame ? done : { theirs };
    }
  } catch (error) {
    return { error: error instanceof Error ? error : new Error(String(error)) };
  }
}

/**
 * @param {Error} error
 * @param {HTMLFormElement} form
 * @param {Record<string, string>} [fieldFor]
 */
function fieldOf(error, form, fieldFor = {}) {
  const shown = [...form.querySelectorAll("[data-field]")].map((each) =>
    each.getAttribute("data-field"),
  );
  // Outermost first, so that a key within metadata is not taken for a field.
  const names = splitError(error).names.map((name) => fieldFor[name] ?? name);
  return names.findLast((name) => shown.includes(name));
}
