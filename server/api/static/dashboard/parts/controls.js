import { html, useEffect, useRef, useState } from "../vendor/preact.js";

const TYPING_PAUSE_MS = 300;

/** One of a few options, given as [value, label]. */
export function Choice({ label, options, value, onChange }) {
  return html`
    <div class="choice" role="group" aria-label=${label}>
      ${options.map(
        ([option, name]) => html`
          <button type="button" aria-pressed=${option === value} onClick=${() => onChange(option)}>
            ${name}
          </button>
        `,
      )}
    </div>
  `;
}

/** An input that reports its value once the user pauses. */
export function SettlingInput({ value = "", onSettle, ...attributes }) {
  const [draft, setDraft] = useState(null);
  const pause = useRef();
  useEffect(() => () => clearTimeout(pause.current), []);
  function edit({ target: { value } }) {
    setDraft(value);
    clearTimeout(pause.current);
    pause.current = setTimeout(() => {
      onSettle(value);
      setDraft(null);
    }, TYPING_PAUSE_MS);
  }
  return html`<input
    type="search"
    autocomplete="off"
    value=${draft ?? value}
    onInput=${edit}
    ...${attributes}
  />`;
}
