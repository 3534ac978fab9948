"""A GraphQL client that costs little, for load that shares a machine with its server."""

import json
from http.client import HTTPConnection, RemoteDisconnected
from typing import Any
from urllib.parse import urlsplit

from tests.support.client import Api

_REMEMBER = """
mutation($scope: [String!]!, $memories: [MemoryInput!]!, $wait: Boolean!) {
  remember(scope: $scope, memories: $memories, wait: $wait) { memories { id } }
}"""


class Caller:
    """One kept-alive connection to the server of an `Api`, for one thread."""

    def __init__(self, api: Api) -> None:
        self._connection = HTTPConnection(urlsplit(api.url).netloc, timeout=300)
        self._headers = {"Content-Type": "application/json"}
        if api.key:
            self._headers["Authorization"] = f"Bearer {api.key}"

    def close(self) -> None:
        self._connection.close()

    def __call__(self, document: str, **variables: Any) -> dict[str, Any]:
        body = json.dumps({"query": document, "variables": variables}).encode()
        try:
            answer = self._post(body)
        except (RemoteDisconnected, BrokenPipeError):  # The server closes an idle connection.
            self._connection.close()
            answer = self._post(body)
        if answer.get("errors"):
            raise RuntimeError(answer["errors"])
        return answer["data"]

    def remember(self, scope: list[str], *memories: dict[str, Any], wait: bool = True) -> None:
        self(_REMEMBER, scope=scope, memories=memories, wait=wait)

    def _post(self, body: bytes) -> dict[str, Any]:
        self._connection.request("POST", "/graphql", body, self._headers)
        return json.load(self._connection.getresponse())
