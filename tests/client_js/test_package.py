"""The packed client, installed outside the checkout, runs the manual's examples."""

import gzip
import json
import re
import shutil

import pytest

from reverie import Client
from tests.client_js.programs import INSTALL, PACKAGE, run, run_tests
from tests.support.server import PROJECT

# The older of the two majors that each peer may have. The checkout has the newer.
PEERS = ["ai@6.0.347", "react@18.3.1", "react-dom@18.3.1", "@types/react@18.3.12", "zod@4.6.7"]
TYPES = ["@types/node@20.19.43", "@types/react-dom@18.3.1"]

MODEL = "const model = async (system: string, message: string) => `${message} ${system}`;\n"
CHAT = 'console.log(await chat("ana", "monday", "Any allergies?"));\n'
PROVIDED = (
    'import { scripted } from "./models.js";\nconst provided = scripted({ text: "A coat." });\n'
)
RENDER = """
import { renderToString } from "react-dom/server";
import { memory } from "./token.js";
console.log(renderToString(<Facts client={memory} user="ana" />));
"""
MISTAKES = """
import { Client, type Memory } from "reverie-client";
export async function mistakes(client: Client, memory: Memory) {
  // @ts-expect-error
  await client.recall("tea", {});
  // @ts-expect-error
  await client.remember("tea", { scope: "a", kind: "NOTE" });
  // @ts-expect-error
  memory.session.length;
  // @ts-expect-error
  (await client.get(memory.id))?.text;
}
"""


def examples(page):
    return re.findall(r"```tsx?\n(.*?)```", (PROJECT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def project(package, tmp_path_factory):
    """A user's project, with the file that `npm pack` makes of a clone that was never built."""
    clone, project = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("project")
    unbuilt = shutil.ignore_patterns("node_modules", "dist", "generated")
    shutil.copytree(package, clone / "client-js", ignore=unbuilt)
    (clone / "client-js/node_modules").symlink_to(package / "node_modules")
    (clone / "schema").symlink_to(PROJECT / "schema")
    run("npm", "pack", cwd=clone / "client-js")
    name = re.search(r"reverie-client-\S+\.tgz", (PROJECT / "docs/start/typescript.md").read_text())
    (project / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--prefer-offline", *INSTALL, clone / "client-js" / name[0], cwd=project)
    return project


def test_it_has_the_python_clients_methods_and_needs_no_peer(project):
    installed = {each.name for each in (project / "node_modules").glob("[!.]*")}
    assert installed == {"reverie-client", "lossless-json"}
    script = """const { Client } = await import("reverie-client");
        console.log(JSON.stringify(Object.getOwnPropertyNames(Client.prototype)))"""
    names = json.loads(run("node", "--input-type=module", "-e", script, cwd=project))
    snake = {re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", name) for name in names}
    in_python = {name for name in dir(Client) if not name.startswith("_")}
    assert snake - {"constructor"} == in_python - {"close"}


def test_the_core_bundles_small_for_a_browser(project):
    esbuild = PACKAGE / "node_modules/.bin/esbuild"
    flags = ["--bundle", "--minify", "--format=esm", "--platform=browser"]
    bundle = run(esbuild, "reverie-client", *flags, cwd=project)
    assert "class" in bundle
    assert len(gzip.compress(bundle.encode())) < 15_000


def test_the_manuals_examples_compile_and_run(project, server, api, scope):
    run("npm", "install", "--prefer-offline", *INSTALL, *PEERS, *TYPES, cwd=project)
    first, loop = examples("start/typescript.md")
    watch, token = examples("reference/typescript.md")
    (react,), (sdk,) = examples("reference/react.md"), examples("reference/ai-sdk.md")
    sources = {
        "first.ts": first,
        "loop.ts": MODEL + loop + CHAT,
        "watch.ts": watch,
        "token.ts": token.replace("https://memory.example.com", server.url),
        "react.tsx": react + RENDER,
        "sdk.ts": PROVIDED + sdk,
        "mistakes.ts": MISTAKES,
        "models.ts": (PACKAGE / "test/models.ts")
        .read_text()
        .replace("mocks.MockLanguageModelV4 ?? ", ""),
    }
    for name, source in sources.items():
        (project / name).write_text(re.sub('"(ana|ben|cleo)"', rf'"{scope[0]}-\1"', source))
    tsc = ["node", PACKAGE / "node_modules/typescript/bin/tsc", "--strict", "--module", "nodenext"]
    # Without --skipLibCheck, so that the package's own declarations are checked.
    run(*tsc, "--noEmit", "mistakes.ts", cwd=project)
    run(*tsc, "--skipLibCheck", "--types", "node", "--jsx", "react-jsx", *sources, cwd=project)

    def printed(name):
        return run("node", f"{name}.js", cwd=project, REVERIE_URL=server.url).strip()

    assert printed("first") == "Ana is allergic to peanuts."
    assert re.match(r"Any allergies\? .*allergic to peanuts", printed("loop"), re.DOTALL)
    fact, question, reply = api.page([f"{scope[0]}-ana"])["nodes"]
    assert (question["role"], reply["role"]) == ("user", "assistant")
    assert api.node(fact["id"], "uses") == {"uses": 1}
    assert printed("watch") == "CREATED Ben plays the cello."
    assert printed("react") == "<p>Loading</p>"
    assert printed("sdk") == "A coat."
    assert api.texts([f"{scope[0]}-cleo"], role="assistant") == ["A coat."]

    run_tests(shutil.copy(PACKAGE / "test/dist/ai.test.js", project), server)
