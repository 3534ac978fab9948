import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as v16 from "graphql";
import * as v15 from "graphql-15";

import { headers, url } from "./server.js";

const sdl = readFileSync(new URL("../../schema/schema.graphql", import.meta.url), "utf8");

// Each version ignores those that it does not have.
const EVERY_OPTION = {
  descriptions: true,
  specifiedByUrl: true,
  directiveIsRepeatable: true,
  schemaDescription: true,
  inputValueDeprecation: true,
  experimentalDirectiveDeprecation: true,
  oneOf: true,
};

for (const graphql of /** @type {(typeof v16)[]} */ ([v15, v16])) {
  /** @param {v16.IntrospectionOptions} [options] */
  async function introspected(options) {
    const response = await fetch(String(url), {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify({ query: graphql.getIntrospectionQuery(options) }),
    });
    const { data, errors } = await response.json();
    assert.equal(errors, undefined);
    return graphql.buildClientSchema(data);
  }

  /** @param {v16.GraphQLSchema} schema */
  function typesOf(schema) {
    graphql.assertValidSchema(schema);
    // A schema that is saved as SDL must load again.
    graphql.buildSchema(graphql.printSchema(schema));
    const types = Object.values(schema.getTypeMap());
    return Object.fromEntries(types.map((type) => [type.name, graphql.printType(type)]));
  }

  test(`graphql-js ${graphql.version} builds one schema from the server and the file`, async () => {
    const fromFile = typesOf(graphql.buildSchema(sdl));
    const names = Object.keys(typesOf(await introspected()));
    assert.deepEqual(names.sort(), Object.keys(fromFile).sort());
    assert.deepEqual(typesOf(await introspected(EVERY_OPTION)), fromFile);
  });
}
