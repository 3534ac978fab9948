import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from engine.core import clock
from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.recall.ranking.query import parse_query
from engine.recall.updates.question import read_question

ANALYZER = Analyzer()
ARGUMENTS = """
    $scope: [String!]!, $query: String!, $reach: Reach! = WITH_ANCESTORS, $filter: MemoryFilter,
    $mode: RecallMode! = BALANCED, $first: Int! = 10, $minRelevance: Float
"""
PASSED = """
    scope: $scope, query: $query, reach: $reach, filter: $filter, mode: $mode, first: $first,
    minRelevance: $minRelevance
"""
REPORT = """
    report { milliseconds timings { step milliseconds } passages wordMatches embedded candidates
             unavailable { lane reason } }
"""
SCORES = "score relevance signals { name contribution }"
MEMORIES = "memory { id key text } supersededBy { text }"
FIELDS = f"hits {{ {SCORES} excerpt {MEMORIES} }} traceId {REPORT}"


def question(query):
    now = clock.now()
    return read_question(query, parse_query(query, ANALYZER, [], now.date()), ANALYZER, now)


def recall(api, scope, query, **arguments):
    document = (
        f"query({ARGUMENTS}, $trace: Boolean! = false)"
        f" {{ recall({PASSED}, trace: $trace) {{ {FIELDS} }} }}"
    )
    return api(document, scope=scope, query=query, **arguments)


def live_recall(api, scope, query, **arguments):
    document = f"subscription({ARGUMENTS}) {{ liveRecall({PASSED}) {{ {FIELDS} }} }}"
    return api.subscribe(document, scope=scope, query=query, **arguments)


def texts(recalled):
    return [hit["memory"]["text"] for hit in recalled["hits"]]


def found(api, scope, query, **arguments):
    return texts(recall(api, scope, query, **arguments))


def by_words(api, scope, query, **arguments):
    return found(api, scope, query, mode="KEYWORD", **arguments)


def said(*lines):
    """A month apart from January on, each in a session of its own."""
    return [
        {"role": "user", "session": f"s{month}", "occurredAt": f"2025-{month:02}-10T10:00:00Z"}
        | ({"text": line} if isinstance(line, str) else line)
        for month, line in enumerate(lines, 1)
    ]


def marks(recalled):
    return {
        hit["memory"]["text"]: hit["supersededBy"]["text"]
        for hit in recalled["hits"]
        if hit["supersededBy"]
    }


def signals(hit):
    return {signal["name"]: signal["contribution"] for signal in hit["signals"]}


def missing_lanes(recalled):
    return {each["lane"]: each["reason"] for each in recalled["report"]["unavailable"]}


def chat(session, day, *lines):
    """Messages a minute apart, each written as "Speaker: text"."""
    return [
        {
            "session": session,
            "speaker": line.partition(": ")[0],
            "text": line.partition(": ")[2],
            "occurredAt": f"{day}T10:{minute:02}:00Z",
        }
        for minute, line in enumerate(lines)
    ]


def hashed_vector(text):
    vector = [0.01] * 64
    for word in words(text):
        vector[zlib.crc32(word.encode()) % 64] += 1
    return vector


class ScriptedServer(ThreadingHTTPServer):
    """On loopback. `answer(path, body)` gives a status and a body, or None for the usual answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = lambda path, body: None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def usual_answer(self, path, body):
        if path == "/v1/embeddings":
            data = [
                {"index": n, "embedding": hashed_vector(t)} for n, t in enumerate(body["input"])
            ]
            return 200, {"data": data[::-1]}
        if path == "/v1/rerank":
            scores = [0.9999 if "promoted" in text else 0.0001 for text in body["documents"]]
            results = [{"index": n, "relevance_score": score} for n, score in enumerate(scores)]
            return 200, {"results": results[::-1]}
        return 403, {}

    def embedded(self):
        return [text for _, _, body in self.requests for text in body.get("input", ())]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append((self.path, self.headers.get("Authorization"), body))
        status, answer = self.server.answer(self.path, body) or self.server.usual_answer(
            self.path, body
        )
        payload = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    do_GET = do_HEAD = do_POST

    def log_message(self, *arguments):
        pass
