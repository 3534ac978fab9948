import { key } from "../api/client.js";
import { identify } from "../api/viewer.js";
import { Problem } from "../parts/notices.js";
import { useSubmit } from "../parts/submit.js";
import { html, useEffect, useRef } from "../vendor/preact.js";

export function KeyForm({ wasRefused }) {
  const input = useRef();
  useEffect(() => input.current.focus(), []);
  const { submit, error, isBusy } = useSubmit(async (fields) => {
    const given = fields.key.trim();
    if (!/^[!-~]+$/.test(given)) throw new Error("A key is ASCII, with no spaces.");
    key.value = given;
    await identify();
  });
  const refusal = wasRefused && !isBusy && { message: "The key is not valid, or no longer is." };
  return html`
    <main class="gate">
      <form class="card form" onSubmit=${submit}>
        <img src="static/dashboard/icon.svg" alt="" width="40" height="40" />
        <h1>This Reverie needs a key</h1>
        <p class="muted">Give an API key or the admin key. It is kept until you close this tab.</p>
        <label
          >Key<input ref=${input} name="key" type="password" autocomplete="off" required
        /></label>
        <${Problem} error=${error ?? refusal} />
        <button class="primary" disabled=${isBusy}>Unlock</button>
      </form>
    </main>
  `;
}
