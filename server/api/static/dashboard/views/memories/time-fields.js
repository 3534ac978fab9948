// The dates and the slot, in the forms that add and edit a memory.
import { Field, FormError } from "../../parts/field.js";
import { html, useContext, useEffect, useRef } from "../../vendor/preact.js";
import { canRewrite } from "./rewrite.js";

/** @type {Record<string, string>} */
export const TIME_LABELS = {
  occurredAt: "Said or happened",
  validFrom: "True from",
  validTo: "True until",
  expiresAt: "Erase on",
};

/** @param {{ name: string }} props */
function Time({ name, ...attributes }) {
  return html`<${Field}
    name=${name}
    label=${TIME_LABELS[name]}
    type="datetime-local"
    min="1000-01-01T00:00"
    max="9998-12-31T23:59"
    ...${attributes}
  />`;
}

/** @param {{ children: import("../../vendor/preact.js").ComponentChildren }} props */
function Folded({ children }) {
  const details = useRef(/** @type {HTMLDetailsElement | null} */ (null));
  const state = useContext(FormError);
  // A mistake cannot be pointed at while its field is folded away.
  const unfold = () => details.current?.toggleAttribute("open", true);
  useEffect(() => {
    const invalid = details.current?.querySelector("[aria-invalid=true]");
    if (!(invalid instanceof HTMLElement)) return;
    unfold();
    invalid.focus();
  }, [state]);
  return html`<details ref=${details} class="dates" onInvalidCapture=${unfold}>
    <summary>Dates and slot</summary>
    <div>${children}</div>
  </details>`;
}

export function NewTimes() {
  return html`
    <${Folded}>
      <div class="pair">
        <${Time} name="occurredAt" hint="Empty means now." />
        <${Time} name="expiresAt" hint="Empty keeps it as long as the scope does." />
        <${Time} name="validFrom" hint="Empty means always, or in a slot, since it was said." />
        <${Time} name="validTo" hint="After this it is kept, as no longer true." />
      </div>
      <${Field}
        name="slot"
        label="Slot"
        placeholder="home"
        autocapitalize="off"
        hint="For what has one value at a time, such as a home. A later memory in a slot spelled exactly alike ends this one. It cannot be changed afterwards."
      />
    <//>
  `;
}

/** @param {{ memory: import("./rewrite.js").Stored, typed: Record<string, string> }} props */
export function StoredTimes({ memory, typed }) {
  /** @type {(name: string, more: object) => unknown} */
  const time = (name, more) =>
    html`<${Time} name=${name} defaultValue=${typed[name]} ...${more} />`;
  const isMovable = canRewrite(memory);
  const ending = memory.slot
    ? "It ends no later than the next in its slot begins."
    : "After this it is kept, as no longer true.";
  const slot = memory.slot
    ? html`Its slot, <bdi>“${memory.slot}”</bdi>, cannot be changed`
    : "It cannot be given a slot now";
  return html`
    <${Folded}>
      <div class="pair">
        ${isMovable && time("occurredAt", { required: true })}
        ${isMovable && time("validFrom", { required: Boolean(typed.validFrom) })}
        ${time("validTo", { hint: ending })}
        ${time("expiresAt", { hint: "Empty means never." })}
      </div>
      <p class="muted">
        ${slot}${!isMovable && ", and when it was said and became true are fixed"}. For that, forget
        it and add it again.
      </p>
    <//>
  `;
}
