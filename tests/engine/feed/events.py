from engine.feed import ChangeKind

MEMORIES = {"types": ["MEMORY"]}
_FILTERED = """
subscription($scope: [String!]!, $types: [RecordType!], $ids: [ID!], $speaker: String,
             $tags: [String!], $after: Cursor, $snapshot: Boolean! = false) {
  changes(scope: $scope, types: $types, ids: $ids, speaker: $speaker, tags: $tags,
          after: $after, snapshot: $snapshot) {
    kind cursor type recordId node { revision ... on Memory { text } }
  }
}"""


def summary(changes):
    return [(change["kind"], (change["node"] or {}).get("text")) for change in changes]


def created(*texts):
    return [("CREATED", text) for text in texts]


async def until_checkpoint(changes):
    """From the engine: each change's kind and text, as they are at the moment of sending."""
    sent = []
    while (change := await anext(changes)).kind is not ChangeKind.CHECKPOINT:
        sent.append((change.kind.name, change.record and change.record.text))
    return sent


def filtered(api, scope, **arguments):
    """A `changes` subscription with any of the filters by id, speaker and tags."""
    return api.subscribe(_FILTERED, scope=scope, **arguments)


def kinds_and_ids(changes):
    return [(change["kind"], change["recordId"]) for change in changes]
