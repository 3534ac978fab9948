"""The queries whose answers a release is recorded with. They read all that is stored.

What ranks or words an answer, such as `context`, may improve, and is left out.
"""

import json

from graphql import build_schema, get_named_type, is_leaf_type

from tests.release.sample import CHAT, CHILD, CONFIGURED, FAILED, MAIN, OBSERVED, ROOT

NOT_IN_EXPORTS = ("keys", "recallTraces", "jobs", "observed")
_CHANGING = ("strength", "averageStrength", "weak", "changesCursor")
_BELOW = f"scope: {json.dumps(ROOT)} reach: WITH_DESCENDANTS"
_MAIN, _CHILD = f"scope: {json.dumps(MAIN)}", f"scope: {json.dumps(CHILD)}"


def questions(sdl, database):
    types = build_schema(sdl).type_map

    def every(name):
        """All of a type's plain fields, but those that move with the clock."""
        return " ".join(
            key
            for key, field in types[name].fields.items()
            if is_leaf_type(get_named_type(field.type)) and key not in _CHANGING
        )

    def listed(field, arguments, selection):
        return f"{field}({arguments} first: 100) {{ nodes {{ {selection} }} }}"

    def filtered(conditions):
        return listed("memories", f"{_BELOW} filter: {{{conditions}}}", "id")

    def stored_id(collection, **query):
        return database[collection].find_one(query | {"scope": {"$regex": "^/sample/"}})["_id"]

    ana, ben = stored_id("entities", name="Ana"), stored_id("entities", name="Ben")
    acme = stored_id("entities", name="Acme")
    [merged] = {*database.entities.find_one(acme)["ids"]} - {acme}
    revised = database.memory_history.find_one({"text": "I prefer aisle seats."})
    before_revision = f'knownAt: "{revised["updated_at"].isoformat()}"'
    ended = database.relation_history.find_one({"predicate": "advises"})
    before_ending = f'knownAt: "{ended["updated_at"].isoformat()}"'
    derived = stored_id("memories", text="Ana works for Acme.")
    any_time = "filter: {anyValidity: true}"
    subgraph = "{ entities { id } relations { id } truncated }"
    report = f"report {{ {every('RecallReport')} timings {{ {every('RecallTiming')} }} }}"
    fields = {
        "memories": listed("memories", f"{_BELOW} {any_time}", every("Memory")),
        "links": listed(
            "memories",
            f"{_BELOW} {any_time}",
            "id conflicts { id } sources { id } derived { id } entities { id } relations { id }"
            f" episode {{ id }} procedure {{ {every('Procedure')} }}",
        ),
        "history": listed(
            "memories",
            f'{_MAIN} filter: {{keys: ["turn-2", "persona", "old"]}}',
            f"history {{ {every('MemoryRevision')} }}",
        ),
        "memoriesAsOf": listed("memoriesAsOf", f"{_MAIN} {before_revision}", "recordId text"),
        "page": f"memories({_MAIN} first: 2) {{ totalCount pageInfo {{ hasNextPage }} }}",
        "slot": filtered('slot: "home" validAt: "2023-01-01"'),
        "archived": filtered("archived: true"),
        "inConflict": filtered("inConflict: true"),
        "tags": filtered('tags: ["pets"]'),
        "speaker": filtered('speaker: "Ben" session: "call" until: "2024-05-02"'),
        "entityId": filtered(f'entityId: "{ana}"'),
        "metadata": filtered('metadata: [{path: ["team", "size"], gte: 4}]'),
        "metadataObject": filtered('metadata: [{path: ["team"], eq: {name: "Überall", size: 4}}]'),
        "entities": listed("entities", _BELOW, f"{every('Entity')} memories {{ nodes {{ id }} }}"),
        "alias": listed("entities", f'{_MAIN} name: "benny"', "id"),
        "merged": f'node(id: "{merged}") {{ id }}',
        "relations": listed(
            "relations", f"{_BELOW} anyValidity: true", f"{every('Relation')} sources {{ id }}"
        ),
        "relationsAsOf": listed(
            "relationsAsOf",
            f'{_MAIN} {before_ending} predicate: "advises"',
            every("RelationRevision"),
        ),
        "graph": f'graph({_MAIN} around: "{ana}" validAt: "2025-01-01") {subgraph}',
        "shortestPath": f'shortestPath({_MAIN} fromId: "{ana}" toId: "{ben}") {subgraph}',
        "provenance": f'provenance(id: "{derived}") {{ links {{ sourceId derivedId }} }}',
        "episodes": listed("episodes", _BELOW, f"{every('Episode')} memories {{ nodes {{ id }} }}"),
        "sessions": listed("sessions", _BELOW, every("Session")),
        "sessionWindow": f'sessionWindow({_MAIN} session: "call") {{ summary {{ id }} }}',
        "reminders": listed("reminders", _BELOW, f"{every('Reminder')} sources {{ id }}"),
        "sessionLogs": listed(
            "sessionLogs",
            _BELOW,
            f"{every('SessionLog')} events {{ nodes {{ {every('SessionEvent')} }} }}",
        ),
        "scopeState": f"scopeState({_MAIN}) {{ {every('ScopeState')} }}",
        "workingMemory": f'workingMemory({_CHILD} session: "next")'
        " { activation memory { id } }",
        "scopes": listed("scopes", _MAIN, every("Scope")),
        "scopeSettings": f"scopeSettings(scope: {json.dumps(CONFIGURED)})"
        f" {{ {every('ScopeSettings')} own {{ {every('OwnScopeSettings')} }} }}",
        "stats": f"stats({_BELOW}) {{ {every('Stats')} health {{ {every('MemoryHealth')} }} }}",
        "memoryCounts": f"memoryCounts({_BELOW} groupBy: KIND) {{ group count }}",
        "user": f"profile(scope: {json.dumps(CHAT)})"
        " { subject { name } relations { quote } }",
        "procedures": f'procedures({_MAIN} intent: "fly" first: 1) {{ id }}',
        "recallByWords": f'recall({_MAIN} query: "sourdough" mode: KEYWORD first: 1)'
        " { hits { memory { id } } }",
        "recallByMeaning": f'recall({_MAIN} query: "baking bread" first: 1)'
        " { hits { memory { id } } report { embedded passages unavailable { lane } } }",
        "recallTraces": listed(
            "recallTraces",
            _BELOW,
            f"{every('RecallTrace')} {report}"
            " hits { score relevance signals { name contribution } memory { id } }",
        ),
        "keys": listed("keys", "", every("Key")),
        "jobs": listed("jobs", f"scope: {json.dumps(FAILED)}", every("Job")),
        "observed": listed("memories", f"scope: {json.dumps(OBSERVED)}", "text sources { id }"),
    }
    return {name: {"query": f"{{ {field} }}", "variables": {}} for name, field in fields.items()}
