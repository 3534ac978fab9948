"""The data that a release is recorded with: every kind of record, written through the API."""

import asyncio
import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reverie.adk import ReverieSessionService
from tests.support.checks import eventually

ADMIN_KEY = "admin-key-of-the-release-tests"
ROOT = ["sample"]
"""What is exported. No test writes in or below it."""
MAIN = [*ROOT, "ana"]
CHILD = [*MAIN, "a/b"]
CHAT = [*ROOT, "chat"]
CONFIGURED = [*ROOT, "configured"]
OBSERVED, FAILED, PENDING = ["observed"], ["failed"], ["pending"]
RETRIED, DIGESTS, COPY = ["retried"], ["digests"], ["copy"]
FAR_FUTURE = datetime(2999, 1, 1, tzinfo=UTC)


def change(api, scope, field, arguments="", selection="__typename"):
    """Runs a mutation, with a scope unless that is None."""
    given = arguments if scope is None else f"scope: {json.dumps(scope)} {arguments}"
    return api(f"mutation {{ {field}({given}) {{ {selection} }} }}")


def settle(api, scope):
    eventually(lambda: not api.stats(scope, reach="WITH_DESCENDANTS")["pendingJobs"], 120)


def write_records(api):
    messages = _write_memories(api)
    _write_graph(api, messages)
    _write_upkeep(api, messages)
    _write_sessions(api, messages)
    said = ("I'm Maya. I work at Acme and I'm allergic to peanuts.", "I left Acme.")
    api.remember(CHAT, *({"text": text, "role": "user"} for text in said))
    # No memory is here, since these settings would erase or rewrite it as the clock moves.
    settings = "retentionSeconds: 86400 consolidateEverySeconds: 3600 extractEntities: false"
    change(api, CONFIGURED, "configureScope", f"settings: {{{settings}}}")
    change(api, MAIN, "configureScope", "settings: {formEpisodes: true}")
    settle(api, ROOT)


def _write_memories(api):
    turns = [
        ("Ana", "I live in Oslo, and I work at Acme."),
        ("Ben", "My sister Bea sails from Bergen every summer."),
        ("Ana", "I prefer aisle seats."),
        ("Ben", "We went to Köln and 杭州 last year, which took us most of the spring."),
        ("Ana", "I live in Lisbon."),
        ("Ben", "That is a long way from the sea that you grew up beside, and from your friends."),
    ]
    said = [
        {"text": text, "key": f"turn-{n}", "session": "call", "speaker": speaker, "role": "user"}
        | {"occurredAt": f"2024-05-0{1 + n // 4}T10:0{n}:00Z"}
        for n, (speaker, text) in enumerate(turns)
    ]
    messages = [memory["id"] for memory in api.remember(MAIN, *said)]
    metadata = {"$a.b": [1.0, 2**70, None, {"": True}], "team": {"size": 4, "name": "Überall"}}
    api.remember(
        MAIN,
        {"text": "Home is Rome.", "slot": "home", "validFrom": "2020-01-01"},
        {"text": "Home is Rome.", "slot": "home", "validFrom": "2024-01-01"},
        {"text": "Ana works for Acme.", "sourceIds": messages[:1], "metadata": metadata},
        {"text": "Ana has 2 cats", "tags": ["pets"], "expiresAt": "2999-01-01", "confidence": 0.7},
        "Ana has 3 cats",
        "The user prefers dark mode.",
        "user really prefers dark mode!",
        {"text": "Hello. Bea bought a boat in March.", "key": "old", "occurredAt": "2001-01-01"},
        {"text": "The lease ran for a year.", "validFrom": "2019-01-01", "validTo": "2020-01-01"},
        {"text": "# Sourdough\n\nFeed the starter daily.", "kind": "DOCUMENT", "importance": 0.9},
    )
    api.remember(MAIN, {"text": "Home is Oslo.", "slot": "home", "validFrom": "2022-01-01"})
    api.remember(MAIN, "The user prefers dark mode.")
    api.revise(messages[2], text="I prefer window seats.", tags=["travel"])
    api.forget(api.remember(MAIN, "This one is erased.")[0]["id"])
    change(api, MAIN, "editBlock", 'name: "persona" text: "Be brief."')
    change(api, MAIN, "editBlock", 'name: "persona" text: "Be kind." edit: APPEND')
    procedure = 'procedure: {goal: "Book a flight" steps: ["Pick a seat", "Pay"] triggers: ["fly"]}'
    made = change(api, MAIN, "rememberProcedure", procedure, "id")["id"]
    for success in ("true", "true", "false"):
        change(api, None, "recordOutcome", f'id: "{made}" success: {success}')
    api.remember(CHILD, "The child likes tea.")
    settle(api, ROOT)
    return messages


def _write_graph(api, messages):
    def entity(fields):
        return change(api, MAIN, "upsertEntity", f"entity: {{{fields}}}", "id")["id"]

    def relate(fields):
        return change(api, MAIN, "relate", f"relation: {{{fields}}}", "id")["id"]

    acme, ben = entity('name: "Acme"'), entity('name: "Ben" aliases: ["Benny"]')
    firm = entity('name: "Acme Ltd" type: "company" metadata: {size: 9}')
    change(api, None, "mergeEntities", f'keepId: "{acme}" mergeIds: ["{firm}"]')
    ends = f'subjectId: "{ben}" objectId: "{acme}"'
    relate(f'{ends} predicate: "admires" sourceIds: ["{messages[1]}"]')
    ended = relate(f'{ends} predicate: "advises" exclusive: true validFrom: "2021-01-01"')
    change(api, None, "endRelation", f'id: "{ended}" at: "2023-01-01"')


def _write_upkeep(api, messages):
    change(api, MAIN, "consolidate")
    change(api, MAIN, "archiveMemories", "belowStrength: 0.01")
    change(api, MAIN, "compactSession", 'session: "call" maxTokens: 100')
    change(api, None, "giveFeedback", f'id: "{messages[4]}" feedback: CONFIRM')
    for reminder in (
        f'text: "Ask about seats" key: "seats" onEvent: "booking" sourceIds: ["{messages[2]}"]',
        'text: "Renew the passport" at: "2999-01-01"',
        'text: "Mention the visa" onTopic: "Japan"',
        'text: "Say hello" onEvent: "arrival"',
    ):
        change(api, MAIN, "remind", f"reminder: {{{reminder}}}")
    change(api, MAIN, "fireEvent", 'name: "arrival"')
    settle(api, ROOT)
    api(
        f'{{ recall(scope: {json.dumps(MAIN)}, query: "boat", first: 2, trace: true) {{traceId}} }}'
    )


def _write_sessions(api, messages):
    change(api, CHILD, "markUsed", f'ids: {json.dumps(messages[:2])} session: "next"')
    shared = f"scopeStates: [{{scope: {json.dumps(MAIN)} set: {{plan: [1, 2.5]}}}}]"
    events = 'events: [{data: {said: "hello"}}, {data: [] occurredAt: "2024-05-01"}]'
    change(api, CHILD, "appendEvents", f'session: "call" {events} state: {{set: {{n: 1, m: 2}}}}')
    change(api, CHILD, "appendEvents", f'session: "call" {shared} state: {{remove: ["m"]}}')


def write_secrets(api):
    key_id, revoked = api.create_key(ROOT, "ADMIN")
    change(api, None, "revokeKey", f'id: "{key_id}"')
    return {
        "writer": api.create_key(RETRIED, "WRITE")[1],
        "reader": api.create_key(MAIN, "READ", reads_ancestors=True)[1],
        "token": change(api, MAIN, "createToken", selection="secret")["secret"],
        "revoked": revoked,
    }


def write_repeatable_calls(api):
    """Requests that change nothing when they are sent again, with their answers."""
    source = api.remember(RETRIED, "A source.")[0]["id"]
    memories = [
        {"text": "Said once.", "session": "s", "occurredAt": "2024-05-01T12:00:00+02:00"},
        {"text": "Known once.", "kind": "FACT", "sourceIds": [source], "metadata": {"n": [1.5]}},
    ]
    requests = {
        "remember": {
            "query": "mutation($scope: [String!]!, $memories: [MemoryInput!]!) {"
            ' remember(scope: $scope, memories: $memories, idempotencyKey: "once")'
            " { memories { id revision reinforcements } } }",
            "variables": {"scope": RETRIED, "memories": memories},
        },
        "appendEvents": {
            "query": 'mutation($scope: [String!]!) { appendEvents(scope: $scope, session: "s",'
            ' events: [{data: 1}], idempotencyKey: "once") { revision log { id eventCount } } }',
            "variables": {"scope": RETRIED},
        },
    }
    return {name: each | {"answer": ask(api, each)} for name, each in requests.items()}


def ask(api, request):
    return api(request["query"], **request["variables"])


def write_restored_copy(api):
    """Returns the file that was restored."""
    file = api.http.get("/export", params={"scope": CHILD}).text
    api.http.post("/import", params={"scope": COPY}, content=file).raise_for_status()
    settle(api, COPY)
    return file


def write_digest_inputs(api):
    """Some digests cover an id, which is the same in every run only if the database has it."""
    api.remember(DIGESTS, {"text": "A source.", "key": "source"})

    async def create_session():
        service = ReverieSessionService(api.url, key=api.key, scope=DIGESTS)
        await service.create_session(app_name="app", user_id="ana", session_id="chat")
        await service.close()

    asyncio.run(create_session())


def write_with_llm(api):
    api.remember(OBSERVED, {"text": "started at initech today", "speaker": "Ana", "session": "s"})
    settle(api, OBSERVED)
    api.remember(FAILED, {"text": "The model has no answer to this.", "session": "s"})
    eventually(lambda: api.stats(FAILED)["failedJobs"])
    settle(api, FAILED)


@contextmanager
def chat_model():
    """The URL of a chat API that can answer for one message."""
    observation = {
        "facts": ["Ana started at Initech."],
        "entities": [{"name": "Initech", "type": "organization"}],
        "relations": [{"subject": "Ana", "predicate": "works_at", "object": "Initech"}],
        "commitments": [],
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = self.rfile.read(int(self.headers["Content-Length"]))
            content = json.dumps(observation) if b"initech" in asked else "No."
            body = json.dumps({"choices": [{"message": {"content": content}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def stop_the_clock(database):
    """The only edits behind the API's back: these times would pass, and the data with them."""
    for collection, field in (
        ("tokens", "expires_at"),
        ("leases", "kept_until"),
        ("working_memory", "at"),
    ):
        assert database[collection].update_many({}, {"$set": {field: FAR_FUTURE}}).modified_count
