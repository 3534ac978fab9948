import { counted, path } from "../../format.js";
import { html } from "../../vendor/preact.js";
import { download, save } from "./download.js";
import { size, Task, TaskState } from "./task.js";

const task = new Task("export");

/** @param {{ scope: string[] }} props */
export function Export({ scope }) {
  return html`
    <section class="card form" aria-label="Export">
      <h2>Export</h2>
      <p>
        Saves <strong><bdi>${path(scope)}</bdi></strong> and every scope below it in one file:
        memories and their history, the graph, conversations, reminders and settings.
      </p>
      <p class="muted">The file holds no keys. What you erase later stays in it.</p>
      <button class="primary" aria-disabled=${task.isRunning} onClick=${() => exportScope(scope)}>
        Export to a file
      </button>
      <${TaskState} task=${task} />
    </section>
  `;
}

/** @param {string[]} scope */
function exportScope(scope) {
  return task.run(async (signal, show) => {
    const { file, records } = await download(scope, signal, (bytes) =>
      show({ text: `Received ${size(bytes)} of ${path(scope)}…` }),
    ).catch((error) => {
      throw signal.aborted ? new Error("You stopped the export. Nothing was saved.") : error;
    });
    const name = `${fileName(scope)}.jsonl`;
    save(file, name);
    return `Exported ${counted(records, "record")} (${size(file.size)}) to your downloads, as ${name}.`;
  });
}

/** @param {string[]} scope */
function fileName(scope) {
  const words = ["reverie", ...scope].join(" ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const start = [...words.join("-")].slice(0, 60).join("");
  return `${start}-${new Date().toISOString().slice(0, 10)}`;
}
