"""Stores the sample conversation in a server, as an agent would."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from server.demo.script import SCOPE, SESSIONS, USER, ScriptLine
from server.remote.client import ApiClient, Json

_REMEMBER = """mutation($scope: [String!]!, $memory: MemoryInput!) {
  remember(scope: $scope, memories: [$memory], wait: false) { memories { id } }
}"""


def play(api: ApiClient) -> Iterator[ScriptLine]:
    """Stores a line at each step, and yields it."""
    now = datetime.now(UTC)
    for session in SESSIONS:
        start = now - timedelta(days=session.days_ago, minutes=len(session.lines))
        for minute, line in enumerate(session.lines):
            occurred_at = (start + timedelta(minutes=minute)).isoformat()
            said = {"text": line.text, "session": session.name, "occurredAt": occurred_at}
            author = {"role": "assistant"} if line.is_reply else {"role": "user", "speaker": USER}
            message_id = _remember(api, said | author)
            if line.fact:
                fact = {"text": line.fact, "occurredAt": occurred_at}
                _remember(api, fact | {"sourceIds": [message_id], "importance": 0.8})
            yield line


def _remember(api: ApiClient, memory: Json) -> str:
    stored = api.execute(_REMEMBER, scope=SCOPE, memory=memory)
    return str(stored["remember"]["memories"][0]["id"])
