// Fetches an export, and saves it only if it is whole.
import { address, authorization, errorIn, parseLine } from "./routes.js";

const LINE_FEED = 10;
const LAST_LINE_BYTES = 4096;

/**
 * @param {string[]} scope
 * @param {AbortSignal} signal
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<{ file: Blob, records: number }>}
 */
export async function download(scope, signal, onProgress) {
  const asked = fetch(address("export", scope), { headers: authorization(), signal });
  const response = await asked.catch(() => fail("The server cannot be reached."));
  if (!response.ok || !response.body) {
    const error = errorIn(parseLine(await response.text()));
    return fail(error?.sentence ?? `The server or a proxy answered with HTTP ${response.status}.`);
  }

  let [bytes, lines] = [0, 0];
  const counter = new TransformStream({
    /** @param {Uint8Array} chunk */
    transform(chunk, output) {
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) {
        lines++;
      }
      bytes += chunk.length;
      onProgress(bytes);
      output.enqueue(chunk);
    },
  });
  // The browser holds the only copy, and moves a large one to disk.
  const file = await new Response(response.body.pipeThrough(counter))
    .blob()
    .catch(() => fail("The export was cut off: the connection broke, or the browser has no room."));

  const end = await file.slice(-LAST_LINE_BYTES).text();
  const last = parseLine(end.trimEnd().split("\n").at(-1) ?? "");
  const records = Object.values(last?.counts ?? {}).reduce((sum, count) => sum + count, 0);
  if (last?.type !== "end" || records !== lines - 2) {
    fail(`The export was cut off before its end. ${errorIn(last)?.sentence ?? ""}`.trim());
  }
  return { file, records };
}

/**
 * @param {Blob} file
 * @param {string} name
 */
export function save(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  throw new Error(`${cause} Nothing was saved.`);
}
