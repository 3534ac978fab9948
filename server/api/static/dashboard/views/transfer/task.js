// An export or an import. It goes on while the user looks at other views.
import { Problem } from "../../parts/notices.js";
import { notify } from "../../parts/status.js";
import { param } from "../../route.js";
import { html, signal } from "../../vendor/preact.js";

/** @typedef {{ text: string, share?: number }} Progress `share` is from 0 to 1, where it is known */
/** @typedef {{ progress?: Progress, outcome?: string, error?: Error }} State */
/** @typedef {(signal: AbortSignal, show: (progress: Progress) => void) => Promise<string>} Work */

export class Task {
  state = signal(/** @type {State} */ ({}));
  #stopper = new AbortController();

  /** @param {"export" | "import"} name */
  constructor(name) {
    this.name = name;
  }

  get isRunning() {
    return Boolean(this.state.value.progress);
  }

  /** @param {Work} work returns what to tell the user */
  async run(work) {
    if (this.isRunning) return;
    this.#stopper = new AbortController();
    /** @param {Progress} progress */
    const show = (progress) => {
      this.state.value = { progress };
    };
    /** @param {Event} event */
    const askFirst = (event) => event.preventDefault();
    addEventListener("beforeunload", askFirst);
    show({ text: "Starting…" });
    this.state.value = await work(this.#stopper.signal, show).then(
      (outcome) => ({ outcome }),
      (error) => ({ error }),
    );
    removeEventListener("beforeunload", askFirst);
    if (param("view") === "transfer") return;
    notify(
      `The ${this.name} ${this.state.value.error ? "failed" : "is done"}. See the Export tab.`,
    );
  }

  stop() {
    this.#stopper.abort();
  }
}

/** @param {{ task: Task }} props */
export function TaskState({ task }) {
  const { progress, outcome, error } = task.state.value;
  // A bar with no value moves without saying how far.
  const amount = progress?.share === undefined ? {} : { value: progress.share };
  return html`
    ${
      progress &&
      html`<div class="progress">
        <progress key=${"value" in amount} aria-label=${`Progress of the ${task.name}`} ...${amount} />
        <button type="button" onClick=${() => task.stop()}>Stop</button>
        <p class="muted">${progress.text}</p>
      </div>`
    }
    <${Problem} error=${error} />
    <p class="outcome" role="status">${outcome}</p>
  `;
}

/** @param {number} bytes */
export function size(bytes) {
  const [unit, per] = bytes < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  const format = new Intl.NumberFormat(undefined, {
    style: "unit",
    unit,
    maximumFractionDigits: 1,
  });
  return format.format(bytes / per);
}
