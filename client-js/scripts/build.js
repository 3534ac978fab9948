// Generates the types, and compiles src/ into dist/.
import "./generate.js";
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";

const cwd = new URL("..", import.meta.url);
rmSync(new URL("dist", cwd), { recursive: true, force: true });
const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc"], {
  cwd,
  stdio: "inherit",
});
process.exitCode = tsc.status ?? 1;
