// Fails if a file that went into the dashboard's copy of the TypeScript client has changed since.
// With --record, which the build gives, it notes the files named after that.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { PROJECT } from "./files.js";

const RECORD = join(PROJECT, "scripts/vendor/client-sources.json");

/** @param {string} file its path in the project */
function digest(file) {
  if (!existsSync(join(PROJECT, file))) return null;
  const text = readFileSync(join(PROJECT, file), "utf8").replaceAll("\r\n", "\n");
  return createHash("sha256").update(text).digest("hex");
}

if (process.argv[2] === "--record") {
  const files = process.argv.slice(3).map((file) => relative(PROJECT, file).replaceAll(sep, "/"));
  const digests = Object.fromEntries(files.sort().map((file) => [file, digest(file)]));
  writeFileSync(RECORD, `${JSON.stringify(digests, null, 2)}\n`);
} else {
  const recorded = Object.entries(JSON.parse(readFileSync(RECORD, "utf8")));
  const changed = recorded.filter(([file, was]) => digest(file) !== was);
  for (const [file] of changed) console.error(`${file} changed after the dashboard bundled it.`);
  if (changed.length) {
    console.error("Rebuild the bundle with: npm --prefix scripts/vendor run refresh");
    process.exitCode = 1;
  } else console.log("The dashboard's copy of the client is current.");
}
