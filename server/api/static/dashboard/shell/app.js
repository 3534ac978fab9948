import { key, locked } from "../api/client.js";
import { identify, viewer } from "../api/viewer.js";
import { Problem } from "../parts/notices.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { KeyForm } from "./key-form.js";
import { Workspace } from "./workspace.js";

const RETRY_MS = 2000;

export function App() {
  const [error, setError] = useState();
  useEffect(() => {
    if (viewer.value || locked.value) return;
    const attempt = setTimeout(() => identify().catch(setError), error ? RETRY_MS : 0);
    return () => clearTimeout(attempt);
  }, [error, locked.value]);

  if (locked.value) return html`<${KeyForm} wasRefused=${Boolean(key.peek())} />`;
  if (viewer.value) return html`<${Workspace} />`;
  return html`<main class="gate"><${Problem} error=${error} /></main>`;
}
