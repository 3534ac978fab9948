// Reads the start of a chosen file. The server checks the rest.
import { parseLine } from "./routes.js";

const START_BYTES = 2 ** 16;
const HEADER = "reverie-export";

/**
 * @typedef {object} ExportFile
 * @property {File} file
 * @property {string[]} scope where it came from
 * @property {string} exportedAt
 * @property {string | null} speaker
 */

/**
 * @param {File} file
 * @returns {Promise<ExportFile>}
 */
export async function inspect(file) {
  const start = (await readStart(file)).trim();
  const header = parseLine(start.split(/[\r\n]/, 1)[0] ?? "");
  const { type, scope, exportedAt, speaker } = header ?? {};
  const isPath = Array.isArray(scope) && scope.every((name) => typeof name === "string");
  if (type === HEADER && isPath && Date.parse(exportedAt)) {
    return { file, scope, exportedAt, speaker };
  }
  if (!start) throw new Error("This file is empty.");
  if (start.includes("\0")) {
    throw new Error("This file is compressed, or is not UTF-8. Unpack it, or save it as UTF-8.");
  }
  if (start.includes(HEADER) || header?.check) {
    throw new Error("This export is damaged: its first line is missing, edited or reformatted.");
  }
  throw new Error(
    "This is not a Reverie export. To import a chat log or another tool's memories, " +
      "run “reverie import” in a terminal.",
  );
}

/**
 * FileReader, unlike `Blob.text`, follows a byte-order mark.
 * @param {File} file
 * @returns {Promise<string>}
 */
export const readStart = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () =>
      reject(new Error("The file cannot be read, or has changed. Choose it again."));
    reader.readAsText(file.slice(0, START_BYTES));
  });
