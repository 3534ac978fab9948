import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const HERE = fileURLToPath(new URL(".", import.meta.url));
export const PROJECT = resolve(HERE, "../..");
export const STATIC = join(PROJECT, "server/api/static");

/**
 * The absolute paths of the JavaScript and TypeScript files below a folder, except those that are
 * installed, bundled, built, generated or in a hidden folder.
 * @param {string} folder
 * @returns {string[]}
 */
export function sourceFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return /\.[cm]?[jt]sx?$/.test(entry.name) ? [path] : [];
    if (entry.name === "vendor" && path.startsWith(STATIC)) return [];
    return /^(\..*|node_modules|dist|generated)$/.test(entry.name) ? [] : sourceFiles(path);
  });
}
