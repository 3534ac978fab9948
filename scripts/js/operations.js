// Validates the GraphQL in the dashboard and GraphiQL against schema/schema.graphql.
// Every string that looks like GraphQL must be a valid operation or be interpolated into one.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { buildSchema, parse, validate } from "graphql";
import { PROJECT, STATIC, sourceFiles } from "./files.js";
import { evaluate, program } from "./strings.js";

/** @typedef {import("./strings.js").Path} Path */

// A selection set, or an operation's keyword before an interpolation. `$` stands for each of those.
const GRAPHQL = /\{\s*([\w.#$]|$)|^\s*(query|mutation|subscription)\b[\s\w]*[($]/;

const schema = buildSchema(readFileSync(join(PROJECT, "schema/schema.graphql"), "utf8"));

/**
 * The strings in a module that look like GraphQL, each with whatever `+` joins to it.
 * @param {string} file
 */
function candidates(file) {
  /** @type {Set<Path>} */
  const found = new Set();
  /** @type {(path: Path, text: string) => void} */
  const consider = (path, text) => {
    if (!GRAPHQL.test(text)) return;
    found.add(path.find((each) => !each.parentPath?.isBinaryExpression({ operator: "+" })) ?? path);
  };
  program(file).traverse({
    StringLiteral: (path) => consider(path, path.node.value),
    TemplateLiteral(path) {
      const { parent, node } = path;
      const tag = parent.type === "TaggedTemplateExpression" ? parent.tag : undefined;
      if (tag?.type === "Identifier" && tag.name === "html") return;
      consider(path, node.quasis.map(({ value }) => value.cooked).join("$"));
    },
  });
  return [...found];
}

/** @param {Path} path */
function check(path) {
  /** @type {Set<import("@babel/types").Node>} */
  const parts = new Set();
  let errors;
  try {
    errors = validate(schema, parse(evaluate(path, parts))).map(({ message }) => message);
  } catch (error) {
    errors = [error instanceof Error ? error.message : String(error)];
  }
  parts.delete(path.node);
  return { node: path.node, parts, errors };
}

const results = sourceFiles(STATIC).flatMap(candidates).map(check);
// A fragment or a list of fields is valid or not only within the operations that use it.
const operations = results.filter(({ node }) => !results.some(({ parts }) => parts.has(node)));
const problems = operations.flatMap(({ node: { loc }, errors }) =>
  errors.map((error) => `${relative(PROJECT, loc?.filename ?? "")}:${loc?.start.line}: ${error}`),
);
if (!operations.length) problems.push(`Expected GraphQL operations in ${STATIC}, and found none.`);
for (const problem of problems) console.error(problem);
if (problems.length) process.exitCode = 1;
else console.log(`${operations.length} GraphQL operations match the schema.`);
