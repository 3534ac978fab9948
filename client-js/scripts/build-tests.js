// Compiles test/ into test/dist/, for tests/client_js to run. Build the package first.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = fileURLToPath(new URL("../test", import.meta.url));
const shared = { absWorkingDir: folder, outdir: "dist", bundle: true };
await build({
  ...shared,
  entryPoints: readdirSync(folder).filter((name) => name.endsWith(".test.ts")),
  format: "esm",
  platform: "node",
  packages: "external",
});
await build({ ...shared, entryPoints: ["hooks-page.tsx"], jsx: "automatic" });
