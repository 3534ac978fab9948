import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from markdown_it import MarkdownIt

from tests.engine.transfer.support import VERSION_1, counts, line_with, parsed, settle
from tests.support.graph import Graph

LINES = VERSION_1.read_bytes().splitlines(keepends=True)


def test_a_speakers_part_holds_nobody_elses_words(reverie, api, scope, marker):
    graph = Graph(api, scope)
    call = {"session": "call"}
    his = graph.say(f"I joined {marker} yesterday, with my brother Carl. " * 9, "Ben", **call)
    taken = graph.say(f"It was {marker}.", "Ben", key="taken over", **call)
    graph.say("I work at Acme.", key="taken over", **call)
    hers = graph.say("I liked Oslo.", **call)
    api.revise(hers, text="I live in Oslo.")
    given = graph.say(f"{marker} is mine now.", "Ana", key="given away")
    graph.say("No, mine.", "Ben", key="given away")
    entities = graph.entities()
    graph.merge(entities[marker]["id"], entities["Acme"]["id"])
    graph.revise(entities["Oslo"]["id"], aliases=[f"{marker}town"], metadata={"by": marker})
    graph.say(f"I met {marker}son.", "Ben")
    graph.say("I met Dora.")
    entities = graph.entities()
    graph.merge(entities[f"{marker}son"]["id"], entities["Dora"]["id"])
    graph.revise(entities[f"{marker}son"]["id"], aliases=[])
    graph.relate(entities["Ana"]["id"], marker, entities["Oslo"]["id"], sourceIds=[his])
    api.remember(scope, {"text": f"Both say {marker}.", "sourceIds": [his, hers]})
    reminders = (marker, [his, hers]), (marker, [taken]), (marker, []), ("Pack", [hers])
    for change in (
        'compactSession(scope: $scope, session: "call", maxTokens: 100) { tokens }',
        f'appendEvents(scope: $scope, session: "call", events: [{{data: "{marker}"}}])'
        " { revision }",
        *(
            f'remind(scope: $scope, reminder: {{text: "{text}", onEvent: "x", sourceIds: {ids}}})'
            " { id }".replace("'", '"')
            for text, ids in reminders
        ),
    ):
        graph.query(change, kind="mutation")
    settle(api, scope)

    file = reverie("export", "-", "--speaker", "Ana").stdout
    for word in (marker, "Ben", "Carl", given):
        assert word.lower() not in file.lower()
    lines = parsed(file)
    assert line_with(lines, "memoryRevision", text="I liked Oslo.")
    assert line_with(lines, "episode", session="call")["messageCount"] == 2
    assert line_with(lines, "reminder")["text"] == "Pack"

    part = Graph(api, [*scope, "part"])
    assert counts(reverie("import", "-", stdin=file, scope=part.scope)) == f"{len(lines) - 1} new"
    assert part.triples() == [("Ana", "lives_in", "Oslo"), ("Ana", "works_at", "Acme")]
    assert [each["summary"] for each in part.episodes()] == [
        "Ana: I work at Acme.\nAna: I live in Oslo.",
        "Ana: I met Dora.",
    ]


def test_what_the_server_wrote_from_a_speakers_words_is_part_of_them(reverie, api, scope):
    def is_in_the_part_of(speaker):
        return "Ana has moved to Lisbon." in reverie("export", "-", "--speaker", speaker).stdout

    reverie("import", VERSION_1)
    assert is_in_the_part_of("Ana")
    assert not is_in_the_part_of("Ben")
    [fact] = api.page(scope, filter={"tags": ["observed"]})["nodes"]
    [source] = api.node(fact["id"], "sources { key session }")["sources"]
    api.remember(scope, source | {"speaker": "Ben", "text": "Mine now."}, wait=False)
    assert not is_in_the_part_of("Ben")


def test_markdown_shows_everything(original, reverie, tmp_path):
    result = reverie("export", tmp_path / "notes.MD", scope=original.scope)
    assert result.stderr.startswith("Wrote ")
    page = MarkdownIt().render((tmp_path / "notes.MD").read_text("utf-8"))
    for shown in (
        *("Köln and 杭州", "Hello. Bea bought a boat", "I prefer aisle seats.", "Ask about seats"),
        *("Ana → lives_in → Lisbon", "also Acme Ltd", "The child likes tea.", "hello"),
    ):
        assert shown in page
    assert page.endswith("<p>End of the export.</p>\n")


def test_stored_text_cannot_pose_as_markdown(reverie, api, scope):
    def structure(where, label, *lines):
        text = "\n".join(lines)
        api.remember(
            where, {"text": text, "session": label, "tags": [label], "metadata": {label: 1}}
        )
        Graph(api, where).upsert(label)
        page = reverie("export", "-", "--format", "markdown", scope=where).stdout
        assert "\x1b" not in page
        tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(page)
        inline = [child for token in tokens for child in token.children or ()]
        shown = "".join(child.content for child in inline)
        return [token.type for token in tokens + inline if token.type != "text"], shown

    lines = [
        *("# head", "===", "---", "```", "> quote", "- item", "+ item", "1. item", "    code"),
        *(
            "<script>x</script>",
            "![a](b) [c]: d",
            "**b** _i_ ~~s~~ `c`",
            "a | b",
            "-|-",
            "&amp; \\",
        ),
    ]
    plain, _ = structure([*scope, "plain"], "a", *["a"] * (len(lines) + 1))
    posing, shown = structure([*scope, "# *a* <b>"], "1) a\r\n# *b*\u2028- c", *lines, "\x1b[2J")
    assert posing == plain
    for line in lines:
        assert line.strip() in shown


@pytest.fixture
def answering():
    """A stand-in for a server whose answer ends early."""

    def start(body, length):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response_only(200)
                self.send_header("content-type", "application/x-ndjson")
                self.send_header("content-length", length)
                self.end_headers()
                self.wfile.write(body)

        stand_in.RequestHandlerClass = Handler
        threading.Thread(target=stand_in.handle_request).start()
        return f"http://127.0.0.1:{stand_in.server_port}"

    with HTTPServer(("127.0.0.1", 0), None) as stand_in:
        yield start


@pytest.mark.parametrize("name", ["backup.jsonl", "backup.md"])
@pytest.mark.parametrize(
    ("last", "missing", "cause"),
    [
        (b"", 0, "the file is cut short"),
        (b"", 99, "No answer from"),
        (b'{"errors": [{"message": "too slow"}]}\n', 0, "too slow"),
    ],
)
def test_a_cut_export_leaves_the_earlier_file(
    reverie, error_of, answering, tmp_path, name, last, missing, cause
):
    file, body = tmp_path / name, b"".join(LINES[:20]) + last
    file.write_text("earlier")
    error = error_of(reverie("export", file, url=answering(body, len(body) + missing)))
    assert cause in error
    assert error.endswith(f"{name} was not written.")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_file_that_cannot_be_written(reverie, error_of, tmp_path):
    assert "No such file or directory" in error_of(reverie("export", tmp_path / "none" / "file"))
    assert "Is a directory" in error_of(reverie("export", tmp_path))
