"""The graph's operations, for one scope."""

ENTITY = "id revision name type aliases metadata mentionCount"
RELATION = """id revision predicate exclusive weight validFrom validTo
              subject { name } object { name } sources { text }"""
EPISODE = "id revision session title summary startedAt endedAt messageCount"


class Graph:
    def __init__(self, api, scope):
        self.api = api
        self.scope = scope

    def query(self, selection, declarations="", kind="query", **variables):
        """`selection` can use $scope."""
        document = f"{kind}($scope: [String!]! {declarations}) {{ {selection} }}"
        return self.api(document, scope=self.scope, **variables)

    def say(self, text, speaker="Ana", at=None, **more):
        draft = {"text": text, "speaker": speaker, "occurredAt": at} | more
        return self.api.remember(self.scope, draft)[0]["id"]

    def tell(self, text, year=None, role="user", **more):
        """A message of a chat with no speakers."""
        return self.say(text, None, year and f"{year}-01-01", role=role, **more)

    def upsert(self, name, **more):
        selection = f"upsertEntity(scope: $scope, entity: $entity) {{ {ENTITY} }}"
        return self.query(
            selection, "$entity: EntityInput!", "mutation", entity={"name": name} | more
        )

    def ids(self, *names):
        return [self.upsert(name)["id"] for name in names]

    def revise(self, entity_id, **patch):
        return self.api(
            "mutation($id: ID!, $patch: EntityPatch!) {"
            f" reviseEntity(id: $id, patch: $patch) {{ {ENTITY} }} }}",
            id=entity_id,
            patch=patch,
        )

    def merge(self, keep, *others):
        return self.api(
            "mutation($keep: ID!, $others: [ID!]!) {"
            f" mergeEntities(keepId: $keep, mergeIds: $others) {{ {ENTITY} }} }}",
            keep=keep,
            others=others,
        )

    def relate(self, subject, predicate, target, **more):
        relation = {"subjectId": subject, "predicate": predicate, "objectId": target} | more
        selection = f"relate(scope: $scope, relation: $relation) {{ {RELATION} }}"
        return self.query(selection, "$relation: RelationInput!", "mutation", relation=relation)

    def entities(self, **arguments):
        """By name."""
        found = self.query(
            "entities(scope: $scope, name: $name, type: $type, first: 100)"
            f" {{ nodes {{ {ENTITY} }} }}",
            "$name: String, $type: String",
            **arguments,
        )
        return {entity["name"]: entity for entity in found["nodes"]}

    def relations(self, predicate=None, **arguments):
        return self.query(
            "relations(scope: $scope, predicate: $predicate, validAt: $validAt,"
            f" anyValidity: $anyValidity, first: 100) {{ nodes {{ {RELATION} }} }}",
            "$predicate: String, $validAt: DateTime, $anyValidity: Boolean! = false",
            predicate=predicate,
            **arguments,
        )["nodes"]

    def triples(self, **arguments):
        """The typed relations."""
        return sorted(
            (each["subject"]["name"], each["predicate"], each["object"]["name"])
            for each in self.relations(**arguments)
            if each["predicate"] != "mentioned_with"
        )

    def timeline(self, predicate):
        """The years in which each object held."""
        return sorted(
            (each["validFrom"][:4], each["object"]["name"], (each["validTo"] or "")[:4])
            for each in self.relations(predicate, anyValidity=True)
        )

    def episodes(self):
        """Oldest first, each with the texts of its messages."""
        selection = f"{EPISODE} memories(first: 100) {{ nodes {{ text }} }}"
        nodes = self.query(f"episodes(scope: $scope, first: 100) {{ nodes {{ {selection} }} }}")[
            "nodes"
        ]
        return [
            node | {"texts": [memory["text"] for memory in node["memories"]["nodes"]]}
            for node in reversed(nodes)
        ]
