// Writes src/generated/ from schema/schema.graphql and the operations in src/graphql/.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as operations from "@graphql-codegen/typescript-operations";
import {
  buildSchema,
  parse,
  print,
  separateOperations,
  stripIgnoredCharacters,
  validate,
} from "graphql";

const SOURCE = new URL("../src/graphql/", import.meta.url);
const TARGET = new URL("../src/generated/", import.meta.url);
const SCHEMA = new URL("../../schema/schema.graphql", import.meta.url);

const sdl = readFileSync(SCHEMA, "utf8");
const document = parse(
  readdirSync(SOURCE)
    .map((name) => readFileSync(new URL(name, SOURCE), "utf8"))
    .join("\n"),
);
const errors = validate(buildSchema(sdl), document);
if (errors.length) {
  console.error(`client-js/src/graphql does not match the schema:\n${errors.join("\n")}`);
  process.exit(1);
}

// The schema has one scalar for all JSON, but these two fields always hold an object.
const schema = parse(
  `${sdl.replace(/(?<= (metadata|state): JSON)!/g, "Object!")} scalar JSONObject`,
);
const types = await codegen({
  filename: "types.ts",
  schema,
  documents: [{ document }],
  plugins: [{ operations: {} }],
  pluginMap: { operations },
  config: {
    immutableTypes: true,
    omitOperationSuffix: true,
    operationResultSuffix: "Result",
    strictScalars: true,
    scalars: {
      ID: "string",
      Cursor: "string",
      DateTime: { input: "Date | string", output: "string" },
      JSON: { input: "unknown", output: "../json.js#Json" },
      JSONObject: "../json.js#JsonObject",
    },
    useTypeImports: true,
  },
});

const documents = Object.entries(separateOperations(document)).map(([name, operation]) => {
  const title = name.replace(/^./, (letter) => letter.toUpperCase());
  const type = `Document<types.${title}Result, types.${title}Variables>`;
  const text = JSON.stringify(stripIgnoredCharacters(print(operation)));
  return `export const ${name}: ${type} = ${text};`;
});
const imports = [
  'import type { Document } from "../document.js";',
  'import type * as types from "./types.js";',
];

mkdirSync(TARGET, { recursive: true });
writeFileSync(new URL("types.ts", TARGET), types);
writeFileSync(new URL("documents.ts", TARGET), [...imports, ...documents, ""].join("\n"));
