import { isSameScope, isWithin } from "../../api/span.js";
import { mayChange } from "../../api/viewer.js";
import { path } from "../../format.js";
import { Field } from "../../parts/field.js";
import { html, useState } from "../../vendor/preact.js";

/**
 * Asks where an import should go, and starts it.
 * @param {object} props
 * @param {string[]} props.scope the one that is open
 * @param {string[]} props.origin the one that the file came from
 * @param {boolean} props.isBusy
 * @param {(target: string[]) => void} props.onImport
 */
export function Destination({ scope, origin, isBusy, onImport }) {
  // The route cannot name the root, so only the root's own export can go there.
  const offersThis = scope.length > 0 && !isSameScope(scope, origin);
  const [choice, setChoice] = useState(isWithin(origin, scope) ? "origin" : "this");
  const [name, setName] = useState("");
  const below = name.trim() ? [...scope, name.trim()] : undefined;
  const target = choice === "below" ? below : choice === "origin" ? origin : scope;

  /** @type {(value: string, label: unknown) => unknown} */
  const option = (value, label) => html`
    <label class="option">
      <input type="radio" name="to" checked=${choice === value} onChange=${() => setChoice(value)} />
      <span>${label}</span>
    </label>
  `;
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    if (target) onImport(target);
  }
  return html`
    <form class="destination" onSubmit=${submit}>
      <fieldset hidden=${isBusy}>
        <legend>Where should it go?</legend>
        ${mayChange(origin) && option("origin", html`Where it came from: <bdi>${path(origin)}</bdi>`)}
        ${offersThis && option("this", html`This scope: <bdi>${path(scope)}</bdi>`)}
        ${option("below", html`A scope below <bdi>${path(scope)}</bdi>`)}
        ${
          choice === "below" &&
          html`<${Field}
            name="name"
            label="Its name"
            required
            pattern=".*\\S.*"
            value=${name}
            onInput=${(/** @type {{ target: HTMLInputElement }} */ { target }) => setName(target.value)}
          />`
        }
      </fieldset>
      ${
        target &&
        !isBusy &&
        html`<p class=${target.length ? "" : "warning"}>
          It will go into <strong><bdi>${path(target)}</bdi></strong>, and any scopes below it in the
          file will go below that.${target.length ? "" : " Every agent reads the root scope."}
        </p>`
      }
      <button class="primary" aria-disabled=${isBusy}>Import</button>
    </form>
  `;
}
