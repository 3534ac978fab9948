"""Programs written against any release keep working: the surface only grows."""

import sys
from copy import deepcopy

import click
import pytest

import reverie
from server.cli.main import main
from tests.release import files, surface
from tests.release.client_surface import python_client
from tests.release.compare import assert_none, schema_breaks, surface_breaks
from tests.support.client import Api

each_release = pytest.mark.parametrize("release", files.RELEASES, ids=lambda folder: folder.name)


def released(kind, release=files.RELEASES[0]):
    return files.read(release / f"{kind}.json")


@pytest.fixture(scope="module")
def served(server):
    api = Api(server.url)
    yield api
    api.close()


@pytest.fixture(scope="module")
def sdl(served):
    return surface.sdl(served)


@pytest.fixture(scope="module")
def listings(served, tmp_path_factory):
    return surface.mcp_listings(served, tmp_path_factory.mktemp("project"))


@each_release
def test_the_schema(release, sdl):
    assert_none(schema_breaks((release / "schema.graphql").read_text(encoding="utf-8"), sdl))


@each_release
@pytest.mark.parametrize(
    ("kind", "collect"),
    [
        ("commands", surface.commands),
        ("variables", surface.variables),
        ("error-codes", surface.error_codes),
        ("packages", surface.packages),
        ("python-client", python_client),
    ],
)
def test_what_needs_no_server(release, kind, collect):
    assert_none(surface_breaks(released(kind, release), collect()))


@each_release
def test_the_routes(release, served):
    routes = released("routes", release)
    assert_none(surface_breaks(routes, surface.routes(served, routes)))


@each_release
def test_the_metrics(release, served):
    assert_none(surface_breaks(released("metrics", release), surface.metrics(served)))


@each_release
def test_the_mcp_tools(release, listings):
    assert_none(surface_breaks(released("mcp-tools", release), surface.mcp_tools(listings)))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore XDG_DATA_HOME")
def test_the_default_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert str(option("stop", "--data-dir").default()) == str(tmp_path / "reverie" / "data")


# The rest show that each guard fails on a break, and passes an addition.


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("  rehydrate(id: ID!): Memory!\n", "", "rehydrate"),
        ("rehydrate(id: ID!)", "rehydrate(id: ID!, why: String!)", "why"),
        ("  PREPEND\n", "", "PREPEND"),
        ("belowStrength: Float! = 0.25", "belowStrength: Float! = 0.5", "belowStrength"),
        ("limit: Int! = 50", "limit: Int! = 5", "ContextQueryInput.limit"),
        ("input MemoryInput {\n  text: String!", "input MemoryInput {\n", "text"),
        ("rehydrate(id: ID!)", "rehydrate(id: ID!, why: String)", None),
    ],
)
def test_a_changed_schema(sdl, old, new, named):
    assert old in sdl
    breaks = schema_breaks(sdl, sdl.replace(old, new))
    assert [named in each for each in breaks] == ([True] if named else [])


def command(name):
    return main.get_command(click.Context(main), name)


def option(name, flag):
    return next(each for each in command(name).params if flag in each.opts)


def command_breaks():
    return surface_breaks(released("commands"), surface.commands())


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("opts", ["--listen"], "removed"),
        ("envvar", "REVERIE_LISTEN", "variables was ['REVERIE_PORT'], is ['REVERIE_LISTEN']"),
        ("default", 8001, "default was 8000, is 8001"),
        ("required", True, "required was None, is True"),
        ("type", click.IntRange(1), "minimum was None, is 1"),
    ],
)
def test_a_changed_setting(monkeypatch, attribute, value, message):
    monkeypatch.setattr(option("serve", "--port"), attribute, value)
    assert command_breaks() == [f"reverie > serve > --port: {message}"]


def test_changed_commands(monkeypatch):
    added = [click.Option(["--may"]), click.Option(["--must"], required=True)]
    monkeypatch.setattr(command("sync"), "params", [*command("sync").params, *added])
    monkeypatch.setattr(option("recall", "--mode"), "type", click.Choice(["balanced"], False))
    monkeypatch.delitem(command("keys").commands, "revoke")
    first = click.Argument(["first"], required=False)
    monkeypatch.setattr(command("export"), "params", [first, *command("export").params])
    assert {each.partition(":")[0] for each in command_breaks()} == {
        "reverie > sync > --must",
        "reverie > recall > --mode",
        "reverie > keys > revoke",
        "reverie > export > argument 1",
        "reverie > export > argument 2",
    }


@pytest.mark.parametrize(
    ("kind", "collect", "name", "message"),
    [
        ("variables", surface.variables, "REVERIE_ADMIN_KEY", "server > REVERIE_ADMIN_KEY"),
        ("error-codes", surface.error_codes, "CURSOR_EXPIRED", "CURSOR_EXPIRED"),
    ],
)
def test_a_name_that_left_the_source(kind, collect, name, message):
    edited = [text.replace(name, "OTHER") for text in surface.sources(*surface.SERVER_PACKAGES)]
    assert surface_breaks(released(kind), collect(edited)) == [f"{message}: removed"]


def test_routes_and_metrics_that_are_not_served(served):
    routes = {
        "/gone": {"methods": ["GET"]},
        "/import": {"methods": ["GET", "POST"]},
        "/healthz": {"subprotocols": ["graphql-transport-ws"]},
    }
    breaks = surface_breaks(routes, surface.routes(served, routes))
    assert [each.partition(":")[0] for each in breaks] == list(routes)
    gone = {"reverie_gone": {"type": "gauge"}}
    assert surface_breaks(gone, surface.metrics(served)) == ["reverie_gone: removed"]


def test_changed_mcp_tools(listings):
    changed = deepcopy(listings)
    changed["stdio"] = [tool for tool in changed["stdio"] if tool["name"] != "sync"]
    schema = next(tool for tool in changed["/mcp"] if tool["name"] == "remember")["inputSchema"]
    del schema["properties"]["summary_of_session"]
    schema["properties"] |= {"may": {"type": "string"}, "must": {"type": "string"}}
    schema["required"].append("must")
    assert surface_breaks(released("mcp-tools"), surface.mcp_tools(changed)) == [
        "/mcp > remember > summary_of_session: removed",
        "stdio > sync: removed",
        "/mcp > remember > must: new and required",
    ]


def test_a_changed_client(monkeypatch):
    def swapped(self, key=None, url=None, *, timeout=9, retry_seconds=20, may=None, must):
        raise NotImplementedError

    unrelated = {"__module__": "reverie.errors", "code": "NOT_FOUND"}
    monkeypatch.delattr(reverie.AsyncClient, "recall")
    monkeypatch.setattr(reverie.Client, "__init__", swapped)
    monkeypatch.delitem(reverie.Hit.__dataclass_fields__, "excerpt")
    monkeypatch.setattr(reverie, "NotFound", type("NotFound", (Exception,), unrelated))
    assert surface_breaks(released("python-client"), python_client()) == [
        "reverie.AsyncClient > recall: removed",
        "reverie.Client > __init__ > url: position was 1, is 2",
        "reverie.Client > __init__ > timeout: default was '90', is '9'",
        "reverie.Hit > excerpt: removed",
        "reverie.NotFound: bases was ['Exception', 'ReverieError'], is ['Exception']",
        "reverie.Client > __init__ > must: new and required",
    ]
