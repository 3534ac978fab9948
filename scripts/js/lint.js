// Runs Biome and tsc on each JavaScript and TypeScript file that exempt.txt does not list.
// With --write, Biome first fixes what it can.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { HERE, PROJECT, sourceFiles } from "./files.js";

const exempt = new Set(
  readFileSync(join(HERE, "exempt.txt"), "utf8")
    .split(/\r?\n/)
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => resolve(PROJECT, line)),
);
const files = sourceFiles(PROJECT).filter((file) => !exempt.has(file));

/**
 * @param {string} program its path in node_modules
 * @param {string[]} args
 */
function run(program, args) {
  const { status, stdout, stderr, error } = spawnSync(
    process.execPath,
    [join(HERE, "node_modules", program), ...args],
    { cwd: HERE, encoding: "utf8", maxBuffer: Infinity },
  );
  if (error) throw error;
  return { passed: status === 0, stdout, stderr };
}

function biome() {
  const command = process.argv.includes("--write") ? ["check", "--write"] : ["ci"];
  const options = ["--error-on-warnings", "--colors=off"];
  const result = run("@biomejs/biome/bin/biome", [...command, ...options, ...files]);
  return result.passed ? [] : [`Biome failed:\n${result.stdout}${result.stderr}`];
}

function tsc() {
  const folder = mkdtempSync(join(tmpdir(), "reverie-tsc-"));
  try {
    const config = { extends: join(HERE, "tsconfig.json"), files };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
    const result = run("typescript/bin/tsc", ["--project", folder, "--pretty", "false"]);
    // tsc has no way to take an imported file's types without checking it too.
    const errors = result.stdout.split(/^(?=\S)/m).filter(Boolean);
    const kept = errors.filter((error) => {
      const file = /^(.*?)\(\d+,\d+\): error/.exec(error)?.[1];
      return !file || !exempt.has(resolve(HERE, file));
    });
    const crashed = !result.passed && (result.stderr || !errors.length);
    return kept.length || crashed ? [`tsc failed:\n${kept.join("")}${result.stderr}`] : [];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const missing = [...exempt].filter((file) => !existsSync(file));
const problems = missing.length
  ? missing.map((file) => `exempt.txt lists ${file}, which does not exist.`)
  : [...biome(), ...tsc()];
for (const problem of problems) console.error(problem);
if (problems.length) process.exitCode = 1;
else console.log(`Biome and tsc passed ${files.length} files; ${exempt.size} are exempt.`);
