import { counted, moment, number, path } from "../../format.js";
import { html, signal, useState } from "../../vendor/preact.js";
import { Destination } from "./destination.js";
import { inspect, readStart } from "./file.js";
import { size, Task, TaskState } from "./task.js";
import { upload } from "./upload.js";

/** @typedef {import("./file.js").ExportFile} ExportFile */
/** @typedef {import("./upload.js").Report} Report */

const task = new Task("import");
/** It stays chosen while the user goes to the scope that should get it. */
const chosen = signal(/** @type {ExportFile | undefined} */ (undefined));

/** @param {{ scope: string[] }} props */
export function Import({ scope }) {
  const [choices, setChoices] = useState(0);

  /** @param {{ currentTarget: HTMLInputElement }} event */
  async function choose({ currentTarget: input }) {
    const file = input.files?.[0];
    // Otherwise choosing the same file again would not be noticed.
    input.value = "";
    if (!file) return;
    chosen.value = undefined;
    task.state.value = {};
    setChoices(choices + 1);
    try {
      chosen.value = await inspect(file);
    } catch (error) {
      task.state.value = { error: /** @type {Error} */ (error) };
    }
  }

  const source = chosen.value;
  return html`
    <section class="card form" aria-label="Import">
      <h2>Import</h2>
      <p>
        Adds what an export holds to a scope, and replaces nothing. The whole file is checked before
        anything is stored.
      </p>
      <label class="file">
        Choose an export file
        <input type="file" disabled=${task.isRunning} onChange=${choose} />
      </label>
      ${
        source &&
        html`
          <${Origin} ...${source} />
          <${Destination}
            key=${choices}
            scope=${scope}
            origin=${source.scope}
            isBusy=${task.isRunning}
            onImport=${(/** @type {string[]} */ target) => importFile(source, target)}
          />
        `
      }
      <${TaskState} task=${task} />
    </section>
  `;
}

/** @param {ExportFile} props */
function Origin({ file, scope, exportedAt, speaker }) {
  const part = typeof speaker === "string" && html`<bdi>${speaker}</bdi>’s part of `;
  return html`
    <blockquote>
      <strong><bdi>${file.name}</bdi></strong> (${size(file.size)})
      <p class="muted">An export of ${part}<bdi>${path(scope)}</bdi>, from ${moment(exportedAt)}</p>
    </blockquote>
  `;
}

/**
 * @param {ExportFile} source
 * @param {string[]} target
 */
function importFile({ file }, target) {
  return task.run(async (signal, show) => {
    // Sending a file that has changed fails like a broken connection.
    await readStart(file);
    const report = await upload(file, target, signal, {
      onSent: (bytes) =>
        show(
          bytes < file.size
            ? {
                text: `Sent ${size(bytes)} of ${size(file.size)} for ${path(target)}…`,
                share: bytes / file.size,
              }
            : { text: `The server is checking the file for ${path(target)}…` },
        ),
      onReport: (report) => show(progressOf(report)),
    });
    chosen.value = undefined;
    return summary(report);
  });
}

/** @param {Report} report */
function progressOf(report) {
  const { total, scope } = report;
  const done = report.new + report.alreadyStored + report.skipped + report.settingsLeftOut;
  if (done >= total) return { text: "Stored. Preparing the search by meaning…" };
  const text = `Stored ${number(done)} of ${counted(total, "record")} in ${path(scope)}…`;
  return { text, share: done / total };
}

/** @param {Report} report */
function summary({ scope, new: added, alreadyStored, skipped, settingsLeftOut, newIds }) {
  const sentences = [
    `Imported ${counted(added, "new record")} into ${path(scope)}.`,
    alreadyStored && `Already stored, or imported before: ${number(alreadyStored)}.`,
    skipped && `Skipped as expired or erased: ${number(skipped)}.`,
    added && newIds && "The records have new ids.",
    settingsLeftOut &&
      `The settings of ${counted(settingsLeftOut, "scope")} were left out: ` +
        "they need an admin key, and never replace a scope's own.",
  ];
  return sentences.filter(Boolean).join(" ");
}
