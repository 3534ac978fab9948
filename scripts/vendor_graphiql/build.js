// Rebuilds server/static/graphiql/vendor/ from the pinned packages:
//   npm --prefix scripts/vendor_graphiql run refresh
// GraphiQL 4 is the last on CodeMirror. Later ones bring Monaco and its web workers.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const output = "../../server/static/graphiql/vendor";
rmSync(output, { recursive: true, force: true });
mkdirSync(output, { recursive: true });

const { metafile } = await build({
  stdin: {
    resolveDir: ".",
    contents: `
      export { GraphiQL } from "graphiql";
      export { getOperationAST, parse } from "graphql";
      export { createClient } from "graphql-ws";
      export { createElement } from "react";
      export { createRoot } from "react-dom/client";`,
  },
  outfile: `${output}/graphiql.js`,
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
  define: { "process.env.NODE_ENV": '"production"' },
});

// The inlined fonts are nine tenths of the style sheet; the system's own do as well.
const styles = readFileSync("node_modules/graphiql/dist/style.css", "utf8");
writeFileSync(`${output}/graphiql.css`, styles.replace(/@font-face\s*{[^}]*}/g, ""));

const bundledFiles = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const packageFolder = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const packages = new Set(bundledFiles.flatMap((file) => file.match(packageFolder)?.[0] ?? []));
writeFileSync(`${output}/LICENSES.txt`, [...packages].sort().map(notice).join(`\n${"-".repeat(72)}\n\n`));

function notice(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file && !license) throw new Error(`${name} states no licence`);
  const by = author ? `, by ${author.name ?? author}` : "";
  const text = file
    ? readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r\n", "\n").trim()
    : `The package${by} names this licence and ships no text of it.`;
  return `${name} ${version} (${license})\n\n${text}\n`;
}
