// Sends an export to the server, and follows its reports.
import { address, authorization, errorIn, parseLine } from "./routes.js";

/**
 * @typedef {object} Report
 * @property {string[]} scope
 * @property {number} total
 * @property {number} new
 * @property {number} alreadyStored
 * @property {number} skipped
 * @property {number} settingsLeftOut
 * @property {boolean} newIds
 * @property {boolean} finished
 */

const NOTHING = "Nothing was imported.";
const PERHAPS_PART =
  "Part of it may be stored. Import the same file to the same scope to add the rest.";
/** @type {Record<string, string>} */
const CAUSES = {
  BAD_INPUT: "The server cannot accept this import.",
  CONFLICT: "The file clashes with what that scope already holds.",
  LIMIT_EXCEEDED: "The file is over one of the server's limits.",
  FORBIDDEN: "This key may not import there.",
};

/**
 * It uses XMLHttpRequest because fetch does not tell how much has been sent.
 * @param {Blob} file
 * @param {string[]} scope if empty, the file goes where it came from
 * @param {AbortSignal} signal
 * @param {{ onSent: (bytes: number) => void, onReport: (report: Report) => void }} listener
 * @returns {Promise<Report>} the last
 */
export async function upload(file, scope, signal, { onSent, onReport }) {
  if (signal.aborted) throw new Error(`You stopped the import. ${NOTHING}`);
  const request = new XMLHttpRequest();
  request.open("POST", address("import", scope));
  const headers = { "content-type": "application/x-ndjson", ...authorization() };
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded }) => onSent(loaded);
  request.onprogress = () => {
    const report = lastLine(request);
    if (report?.total !== undefined) onReport(report);
  };
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });

  const last = lastLine(request);
  if (last?.finished) return last;
  throw new Error(
    signal.aborted ? `You stopped the import. ${PERHAPS_PART}` : explain(request.status, last),
  );
}

/** @param {XMLHttpRequest} request */
function lastLine({ responseText }) {
  const text = responseText.trimEnd();
  return parseLine(text.slice(text.lastIndexOf("\n") + 1));
}

/**
 * @param {number} status
 * @param {unknown} last the answer's last line
 */
function explain(status, last) {
  const error = errorIn(last);
  if (error && status === 200) return `The import stopped. ${error.sentence} ${PERHAPS_PART}`;
  if (error) return `${CAUSES[error.code] ?? ""} ${error.sentence} ${NOTHING}`.trim();
  if (status === 413) return `The file is too large for a proxy before the server. ${NOTHING}`;
  if (status > 200) return `The server or a proxy answered with HTTP ${status}. ${PERHAPS_PART}`;
  return `The connection ended before the import did. ${PERHAPS_PART}`;
}
