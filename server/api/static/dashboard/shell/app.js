import { key, locked } from "../api/client.js";
import { identify, viewer } from "../api/viewer.js";
import { DialogHost } from "../parts/dialog-host.js";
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

  function page() {
    if (locked.value) return html`<${KeyForm} wasRefused=${Boolean(key.peek())} />`;
    if (viewer.value) return html`<${Workspace} />`;
    return html`<main class="gate"><${Problem} error=${error} /></main>`;
  }
  // A draft outlasts a token that expires, but is not shown to a key for another scope.
  const owner = JSON.stringify([viewer.value?.scope, Boolean(key.value)]);
  return html`${page()}<${DialogHost} key=${owner} />`;
}
