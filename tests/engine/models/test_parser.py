"""The parser, and servers whose parser is missing."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from engine.models import parser, parser_files
from engine.models.errors import ModelFailure
from engine.models.parser import MAX_TEXT_LENGTH, Parser, load_parser
from engine.models.parser_files import find_model, installed_model
from tests.support.checks import eventually
from tests.support.server import clean_environment


def test_threads_get_their_own_parses():
    cities = ["Berlin", "Oslo", "Lima", "Rome"] * 4
    with ThreadPoolExecutor(4) as pool:
        parsed = pool.map(lambda city: load_parser().parse([f"I moved to {city}.", ""]), cities)
    assert [(doc[1].tag_, doc[3].text, doc[3].dep_, len(empty)) for doc, empty in parsed] == [
        ("VBD", city, "pobj", 0) for city in cities
    ]


def test_a_huge_text_is_cut_and_keeps_its_offsets():
    [doc] = load_parser().parse(["," * 5000 + " I moved. " + "!" * 2**20])
    assert len(doc.text) == MAX_TEXT_LENGTH
    assert [(token.text, token.idx) for token in doc if token.is_alpha] == [
        ("I", 5001),
        ("moved", 5003),
    ]


def test_new_words_are_not_kept_for_ever(monkeypatch, marker):
    monkeypatch.setattr(parser, "RELOAD_AFTER_CHARACTERS", 20)
    fresh = Parser(installed_model())
    [first], [second] = fresh.parse([marker]), fresh.parse(["Enough other words."])
    assert first[0].text == marker
    assert marker not in second.vocab.strings


def test_jobs_wait_for_a_missing_parser(start_server, scope, tmp_path):
    server = start_server("--parser-dir", tmp_path / "parser")
    api = server.api

    def state():
        status = api("{ status { parserState attention } }")
        gauge = "reverie_parser_ready 1.0" in httpx.get(f"{base}/metrics").text
        return status["parserState"], any("parser" in each for each in status["attention"]), gauge

    base = server.url.removesuffix("/graphql")
    [memory] = api.remember(scope, {"text": "I live in Lisbon.", "speaker": "Ana"})
    assert state() == ("UNAVAILABLE", True, False)
    assert f"there is no folder {tmp_path / 'parser'}. New memories wait" in server.output()
    jobs = "query($scope: [String!]!) { jobs(scope: $scope) { nodes { kind attempts } } }"
    assert {"kind": "LINK", "attempts": 0} in api(jobs, scope=scope)["nodes"]

    (tmp_path / "parser").symlink_to(installed_model())
    relations = eventually(lambda: api.node(memory["id"], "relations { predicate }")["relations"])
    assert {"predicate": "lives_in"} in relations
    assert state() == ("READY", False, True)


@pytest.mark.parametrize(("status", "problem"), [(200, "wrong checksum"), (404, "answered 404")])
async def test_a_bad_download_installs_nothing(monkeypatch, tmp_path, status, problem):
    monkeypatch.setattr(parser_files, "cached_folder", lambda: tmp_path / "model")
    monkeypatch.setattr(httpx, "get", lambda *_, **__: httpx.Response(status, content=b"other"))
    with pytest.raises(ModelFailure, match=f"{problem}.*--parser-dir"):
        await find_model(None)
    assert list(tmp_path.iterdir()) == []


def test_only_loading_the_model_imports_spacy():
    code = "import sys, server.cli.main, server.cli.serve; assert 'spacy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], env=clean_environment(), check=True)
