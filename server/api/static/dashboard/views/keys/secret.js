// Shows a new key's secret, once. The first key locks the page, so this is drawn outside the app.
import { key } from "../../api/client.js";
import { identify } from "../../api/viewer.js";
import { Problem } from "../../parts/notices.js";
import { html, render, useRef, useState } from "../../vendor/preact.js";
import { Rights } from "./rights.js";

export const RECOVERY = html`run <code>reverie keys create --role admin</code> on the server's machine.`;

/**
 * @param {string} secret
 * @param {object} rights
 * @param {boolean} isFirst
 */
export function showSecret(secret, rights, isFirst) {
  showAlone(
    "Save the new key",
    (close) =>
      html`<${Secret} secret=${secret} rights=${rights} isFirst=${isFirst} close=${close} />`,
  );
}

export function showLostFirstKey() {
  showAlone(
    "The key did not arrive",
    (close) => html`
      <p>
        The server did not answer, so it may have made the key. If it now asks for one, ${RECOVERY}
      </p>
      <div class="actions"><button onClick=${close}>Close</button></div>
    `,
  );
}

/** @param {{ secret: string, rights: object, isFirst: boolean, close: () => void }} props */
function Secret({ secret, rights, isFirst, close }) {
  const shown = useRef(/** @type {HTMLElement | null} */ (null));
  const [copying, setCopying] = useState("");
  const [error, setError] = useState(/** @type {unknown} */ (undefined));

  async function copy() {
    try {
      await navigator.clipboard.writeText(secret);
      setCopying("Copied.");
    } catch {
      // Pages on plain HTTP have no clipboard.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
      setCopying("The browser would not copy it. It is selected for you to copy.");
    }
  }

  /** @param {SubmitEvent} event */
  function finish(event) {
    event.preventDefault();
    if (event.submitter?.getAttribute("name") !== "unlock") return close();
    key.value = secret;
    identify().then(close, setError);
  }

  return html`
    <form onSubmit=${finish}>
      <p>It is shown only now. The server cannot show it again.</p>
      <pre ref=${shown} class="secret" translate="no">${secret}</pre>
      <div class="toolbar">
        <button type="button" onClick=${copy}>Copy</button>
        <span class="muted" role="status">${copying}</span>
      </div>
      <${Rights} ...${rights} />
      ${isFirst && html`<p class="warning">The server now needs a key, and this is the only one. If you unlock this tab with it, the tab keeps it until it closes.</p>`}
      <label class="option"><input type="checkbox" required /><span>I have saved it</span></label>
      <${Problem} error=${error} />
      <div class="actions">
        <button class=${isFirst ? "" : "primary"}>Done</button>
        ${isFirst && html`<button class="primary" name="unlock">Unlock this tab</button>`}
      </div>
    </form>
  `;
}

/**
 * A dialog that only its own buttons close.
 * @param {string} title
 * @param {(close: () => void) => unknown} content
 */
function showAlone(title, content) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "card" });
  dialog.ariaLabel = title;
  const closed = new AbortController();
  const { signal } = closed;
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
  dialog.addEventListener("cancel", (event) => event.preventDefault(), { signal });
  // A second Escape cannot be refused.
  dialog.addEventListener("close", () => dialog.showModal(), { signal });

  function close() {
    closed.abort();
    dialog.close();
    dialog.remove();
    const next = document.querySelector("main input, main .primary");
    if (next instanceof HTMLElement) next.focus();
  }

  render(html`<div class="form alone"><h2>${title}</h2>${content(close)}</div>`, dialog);
  document.body.append(dialog);
  dialog.showModal();
}
