// Computes the value of a string in a module without running the module.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "@babel/parser";
import babel from "@babel/traverse";

/** @typedef {import("@babel/traverse").NodePath} Path */
/** @typedef {Map<import("@babel/types").Node, string>} Parameters */

/** @type {typeof babel} Node.js puts a CommonJS module's default export one level down. */
const traverse = Reflect.get(babel, "default");

/** @type {Map<string, import("@babel/traverse").NodePath<import("@babel/types").Program>>} */
const programs = new Map();

/**
 * A module's syntax tree. It is parsed once, so its nodes compare by identity.
 * @param {string} file
 */
export function program(file) {
  if (!programs.has(file)) {
    const source = readFileSync(file, "utf8");
    traverse(parse(source, { sourceType: "module", sourceFilename: file }), {
      Program(path) {
        programs.set(file, path);
        path.skip();
      },
    });
  }
  return programs.get(file) ?? fail(`${file} has no program`);
}

/**
 * Follows templates, `+`, constants and named imports, and throws for anything else. A list that is
 * mapped by index alone, as for aliases, is taken to have two items.
 * @param {Path} path
 * @param {Set<import("@babel/types").Node>} visited gains every node that the value is made of
 * @param {Parameters} parameters the values of the enclosing callbacks' parameters
 * @returns {string}
 */
export function evaluate(path, visited, parameters = new Map()) {
  const valueAt = (/** @type {Path} */ part) => evaluate(part, visited, parameters);
  visited.add(path.node);
  if (path.isStringLiteral() || path.isNumericLiteral()) return String(path.node.value);
  if (path.isTemplateLiteral()) {
    const values = path.get("expressions").map(valueAt);
    return path.node.quasis.map(({ value }, n) => value.cooked + (values[n] ?? "")).join("");
  }
  if (path.isBinaryExpression({ operator: "+" })) {
    return valueAt(path.get("left")) + valueAt(path.get("right"));
  }
  if (path.isIdentifier()) {
    const binding = path.scope.getBinding(path.node.name);
    const value = binding && (parameters.get(binding.identifier) ?? definition(binding));
    if (value) return typeof value === "string" ? value : valueAt(value);
  }
  if (path.isCallExpression() && path.get("callee.property").isIdentifier({ name: "map" })) {
    const [callback] = path.get("arguments");
    if (callback?.isArrowFunctionExpression() && callback.node.params[1]) {
      const [body, index] = [callback.get("body"), callback.node.params[1]];
      const item = (/** @type {string} */ n) => new Map(parameters).set(index, n);
      return ["0", "1"].map((n) => evaluate(body, visited, item(n))).join();
    }
  }
  return fail(`cannot resolve \`${path}\`: expected a string or a constant`);
}

/**
 * The expression that a constant is set to, in its own module or the one that exports it.
 * @param {import("@babel/traverse").Binding} binding
 * @returns {Path | undefined}
 */
function definition({ path, constant }) {
  if (path.isImportSpecifier() && path.parent.type === "ImportDeclaration") {
    const { source } = path.parent;
    const { imported } = path.node;
    if (imported.type !== "Identifier" || !source.loc) return undefined;
    const exporter = program(resolve(dirname(source.loc.filename), source.value));
    const exported = exporter.scope.getBinding(imported.name);
    return exported && definition(exported);
  }
  if (constant && path.isVariableDeclarator() && path.node.id.type === "Identifier") {
    const value = path.get("init");
    if (value.hasNode()) return value;
  }
  return undefined;
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  throw new Error(message);
}
