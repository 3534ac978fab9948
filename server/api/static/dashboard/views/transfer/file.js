// Reads the start of a chosen file. The server checks the rest.
import { parseLine } from "./routes.js";

const START_BYTES = 2 ** 16;
const HEADER = "reverie-export";

/**
 * @typedef {object} ExportFile
 * @property {File} file
 * @property {string} encoding
 * @property {boolean} lacksLineFeeds
 * @property {string[]} scope where it came from
 * @property {string} exportedAt
 * @property {string | null} speaker
 */

/**
 * @param {File} file
 * @returns {Promise<ExportFile>}
 */
export async function inspect(file) {
  const bytes = await readStart(file);
  const encoding = encodingOf(bytes);
  const start = new TextDecoder(encoding).decode(bytes).trim();
  const header = parseLine(start.split(/[\r\n]/, 1)[0] ?? "");
  const { type, scope, exportedAt, speaker } = header ?? {};
  const lacksLineFeeds = /\r[^\r\n]/.test(start);
  const isPath = Array.isArray(scope) && scope.every((name) => typeof name === "string");
  if (type === HEADER && isPath && Date.parse(exportedAt)) {
    return { file, encoding, lacksLineFeeds, scope, exportedAt, speaker };
  }
  if (!start) throw new Error("This file is empty.");
  if (/^(PK|.\ufffd)/s.test(start) && start.includes("\0")) {
    throw new Error("This file is compressed or is not text. Choose an unpacked export.");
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
 * The file in UTF-8 with line feeds. One that needs no change is sent straight from the disk.
 * @param {ExportFile} chosen
 * @returns {Promise<Blob>}
 */
export async function asUtf8({ file, encoding, lacksLineFeeds }) {
  await readStart(file);
  if (encoding === "utf-8" && !lacksLineFeeds) return file;
  const lineFeeds = new TransformStream({
    transform: (text, output) =>
      output.enqueue(lacksLineFeeds ? text.replaceAll("\r", "\n") : text),
  });
  const text = file.stream().pipeThrough(new TextDecoderStream(encoding)).pipeThrough(lineFeeds);
  return new Response(text.pipeThrough(new TextEncoderStream())).blob();
}

/** @param {File} file */
async function readStart(file) {
  try {
    return new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer());
  } catch (cause) {
    throw new Error("The file cannot be read, or has changed. Choose it again.", { cause });
  }
}

/**
 * An export is ASCII, so in UTF-16 it begins with a byte-order mark or has a zero in each pair.
 * @param {Uint8Array} bytes
 */
function encodingOf([first, second]) {
  if (first === 0xff || second === 0) return "utf-16le";
  return first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
}
