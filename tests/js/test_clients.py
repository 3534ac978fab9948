"""The API as other people's clients see it: npm packages, and the commands in the docs."""

import json
import re
import secrets
import subprocess

import pytest

from tests.js.project import KEY, Project, require
from tests.support.server import PROJECT, REVERIE

DATABASE = f"test_{secrets.token_hex(6)}"

TYPED_QUERY = """
import { Client, fetchExchange } from "@urql/core";
import { graphql } from "./gql";

const Latest = graphql(`
  query Latest($scope: [String!]!) {
    memories(scope: $scope) { nodes { kind occurredAt speaker } changesCursor }
  }
`);
const client = new Client({ url: "/graphql", exchanges: [fetchExchange] });
const { memories } = (await client.query(Latest, { scope: ["a"] })).data!;
const [memory] = memories.nodes;
export const strings: string[] = [memory.occurredAt, memories.changesCursor];
memory.kind === "FACT";
// @ts-expect-error
memory.kind === "NO_SUCH_KIND";
// @ts-expect-error
memory.speaker.length;
// @ts-expect-error
memory.text;
// @ts-expect-error
memory.occurredAt.getTime();
// @ts-expect-error
client.query(Latest, { scope: 1 });
"""


@pytest.fixture(scope="module")
def keyed(packages, start_module_server):
    return start_module_server(database=DATABASE, env={"REVERIE_ADMIN_KEY": KEY})


@pytest.fixture
def project(keyed, tmp_path):
    return Project(tmp_path, keyed)


@pytest.mark.parametrize(
    "script", ["transports", "urql", "audit", "introspection", "apollo-errors"]
)
def test_a_client(project, script):
    project.test(script)


def test_code_generator_gives_the_same_sound_types_from_the_url_and_the_file(project):
    project.write("package.json", "{}")  # As `npm init` leaves it.
    project.write("src/latest.ts", TYPED_QUERY)
    generate = ["node_modules/@graphql-codegen/cli/cjs/bin.js", "--errors-only"]
    project.node(*generate)
    options = ["--strict", "--noEmit", "--skipLibCheck", "--module", "preserve"]
    project.node("node_modules/typescript/bin/tsc", *options, "src/latest.ts")
    from_url = (project.folder / "src/gql/graphql.ts").read_text()

    project.write(
        "others.ts",
        """import config from "./codegen.ts";
        const everyOption = { descriptions: true, specifiedByUrl: true, oneOf: true,
          directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true };
        const [[url, options]] = Object.entries(config.schema);
        const output = (schema) => ({ schema, preset: "client" });
        export default { ...config, schema: undefined, generates: {
          "file/": output("schema.graphql"),
          "options/": output({ [url]: { ...options, ...everyOption } }),
        } };""",
    )
    project.node(*generate, "--config", "others.ts")
    for other in ("file", "options"):
        assert (project.folder / other / "graphql.ts").read_text() == from_url


def test_the_apollo_recipe(project, mongo_uri):
    project.test(
        "apollo",
        RESET_CURSORS=json.dumps([*REVERIE, "cursors", "reset"]),
        REVERIE_MONGO_URI=mongo_uri,
        REVERIE_DATABASE=DATABASE,
    )


def test_the_curl_command_in_the_docs_follows_the_feed(server, api, scope):
    require("curl")
    command = re.search(
        r"```sh\n(curl -N.*?)```", (PROJECT / "docs/guides/feed.md").read_text(), re.S
    )[1]
    command = command.replace("http://localhost:8000", server.url).replace("alice", scope[0])
    with subprocess.Popen(["sh", "-c", f"exec {command}"], stdout=subprocess.PIPE) as curl:
        try:
            lines = (line for line in curl.stdout if line.startswith(b"data:"))
            changes = (json.loads(line[5:])["data"]["changes"] for line in lines)
            assert next(changes)["kind"] == "CHECKPOINT"
            api.remember(scope, "Likes tea", wait=False)
            assert {"text": "Likes tea"} in (change["node"] for change in changes)
        finally:
            curl.kill()
