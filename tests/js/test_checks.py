"""The JavaScript checks of scripts/js fail when they should, on a copy of the project."""

import os
import shutil
import subprocess

import pytest

from tests.support.server import PROJECT

DASHBOARD = "server/api/static/dashboard"


@pytest.fixture(scope="module")
def packages():
    installed = PROJECT / "scripts/js/node_modules"
    if not (installed.exists() and shutil.which("node")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Needs Node.js and `npm --prefix scripts/js ci`.")
    return installed


@pytest.fixture
def check(packages, tmp_path):
    skipped = shutil.ignore_patterns("node_modules", "*.py", "__pycache__")
    for folder in ("schema", "scripts", "server/api/static", "tests/js", "client-js/src"):
        shutil.copytree(PROJECT / folder, tmp_path / folder, ignore=skipped)
    (tmp_path / "scripts/js/node_modules").symlink_to(packages)

    def run(script, files):
        """The lines that the script printed, which must have failed."""
        for name, source in files.items():
            (tmp_path / DASHBOARD / name).write_text(f"{source}\n")
        done = subprocess.run(["node", tmp_path / "scripts/js" / script], capture_output=True)
        assert done.returncode == 1, done
        return done.stderr.decode().splitlines()

    return run


def test_each_bad_operation_is_named(check):
    cases = {
        "field.js": ('ask("query { viewer { rolle } }");', 'field "rolle"'),
        "anonymous.js": ('ask("{ viewer { rolle } }");', 'field "rolle"'),
        "keyword.js": ('ask("qeury { viewer { role } }");', "Syntax Error"),
        "joined.js": ('ask("{ viewer { " + "rolle" + " } }");', 'field "rolle"'),
        "imported.js": (
            'import { FIELDS as ALL } from "./fields.js"; ask(`{ viewer { ${ALL} } }`);',
            'field "rolle"',
        ),
        "aliases.js": (
            "ask(`{ ${ids.map((_, n) => `a${n}: viewer { rolle }`)} }`);",
            'field "rolle"',
        ),
        "unused.js": ('const F = "fragment F on Memory { id }";', "never used"),
        "parameter.js": (
            'const field = "role"; const f = (field) => `{ viewer { ${field} } }`;',
            "cannot resolve `field`",
        ),
        "reassigned.js": ('let f = "role"; f = "x"; ask(`{ viewer { ${f} } }`);', "cannot resolve"),
        "call.js": ("ask(`query ${selection()}`);", "cannot resolve `selection()`"),
    }
    files = {name: source for name, (source, _) in cases.items()}
    lines = check("operations.js", files | {"fields.js": 'export const FIELDS = "role rolle";'})
    reported = dict(line.removeprefix(f"{DASHBOARD}/").split(":1: ") for line in lines)
    assert reported.keys() == cases.keys()
    for name, (_, message) in cases.items():
        assert message in reported[name]


def test_a_field_that_leaves_the_schema_fails_the_dashboard_and_graphiql(check, tmp_path):
    schema = tmp_path / "schema/schema.graphql"
    schema.write_text(schema.read_text().replace("  excerpt:", "  passage:"))
    lines = check("operations.js", {})
    assert all('field "excerpt"' in line for line in lines)
    assert {line.split("/")[3] for line in lines} == {"dashboard", "graphiql"}


def test_a_field_that_leaves_the_schema_fails_the_typescript_client(check, tmp_path):
    client = PROJECT / "client-js"
    if not (client / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs `npm --prefix client-js ci`.")
    shutil.copytree(client / "scripts", tmp_path / "client-js/scripts")
    for name in ("node_modules", "package.json"):
        (tmp_path / "client-js" / name).symlink_to(client / name)
    schema = tmp_path / "schema/schema.graphql"
    schema.write_text(schema.read_text().replace("  excerpt:", "  passage:"))
    assert 'field "excerpt"' in check("../../client-js/scripts/generate.js", {})[1]


def test_new_files_are_checked_and_the_exempt_ones_that_they_import_are_not(check):
    imports = 'import { clip } from "./format.js";\n\n'
    files = {
        "sound.js": imports + 'clip("text", 2);',
        "lint.js": "debugger;",
        "spaced.ts": "export const  one = 1;",
        "untyped.js": imports + "export const cut = (text) => clip(text, 2);",
        "mistyped.ts": 'export const one: number = "1";',
        "hook.js": 'import { useId } from "./vendor/preact.js";\n\nuseId().toFixed();',
        "key.js": 'import { randomKey } from "./vendor/client.js";\n\nrandomKey().toFixed();',
    }
    biome, tsc = "\n".join(check("lint.js", files)).split("tsc failed:\n")
    assert [name for name in [*files, "format.js"] if f"/{name}" in biome] == [
        "lint.js",
        "spaced.ts",
    ]
    # The copy has no packages for tests/js, so its files' imports fail too.
    paths = [line.partition("(")[0] for line in tsc.splitlines() if DASHBOARD in line]
    failed = {path.rpartition("/")[2] for path in paths}
    assert failed == {"untyped.js", "mistyped.ts", "hook.js", "key.js"}


def test_a_change_to_the_client_asks_for_a_new_bundle(check, tmp_path):
    source = tmp_path / "client-js/src/transport/http.ts"
    source.write_text(f"{source.read_text()}export const added = 1;\n")
    *changed, advice = check("vendored.js", {})
    assert "client-js/src/transport/http.ts changed after the dashboard bundled it." in changed
    assert advice.endswith("npm --prefix scripts/vendor run refresh")
