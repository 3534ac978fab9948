import { plainWords } from "../errors.js";
import { createContext, html, useContext, useId } from "../vendor/preact.js";

/** A form's error, and the name of the field that it is about. */
export const FormError = createContext(/** @type {{ error?: Error, field?: string }} */ ({}));

/**
 * A labelled control, with its error beside it. Other attributes go to the control.
 * @param {object} props
 * @param {string} props.name as the API names the value
 * @param {string} props.label
 * @param {string} [props.hint]
 * @param {unknown} [props.as] a tag, or a component such as Combobox
 */
export function Field({ name, label, hint, as = "input", ...attributes }) {
  const id = useId();
  const { error, field } = useContext(FormError);
  const fault = field === name && error && plainWords(error, label);
  return html`
    <div class="field" data-field=${name}>
      <label for=${id}>${label}</label>
      <${as}
        id=${id}
        name=${name}
        aria-invalid=${Boolean(fault)}
        aria-describedby=${fault || hint ? `${id}-note` : undefined}
        ...${attributes}
      />
      <div id=${`${id}-note`}>
        ${fault && html`<p class="fault" role="alert">${fault}</p>`}
        ${hint && html`<p class="muted">${hint}</p>`}
      </div>
    </div>
  `;
}
