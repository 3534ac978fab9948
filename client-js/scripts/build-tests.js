// Compiles test/ into test/dist/, for tests/client_js to run. Build the package first.
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = fileURLToPath(new URL("../test", import.meta.url));
await build({
  absWorkingDir: folder,
  entryPoints: readdirSync(folder).filter((name) => name.endsWith(".test.ts")),
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
