"""The model's prompts and answer schemas. They have no ids or scopes, in input or output."""

from typing import Any

from engine.language.extraction.relatives import RELATIONSHIPS
from engine.models.chat import ONLY_DATA, Task, object_schema

MAX_FACTS = 8
MAX_ENTITIES = 12
MAX_RELATIONS = 8
MAX_COMMITMENTS = 3
MAX_COMPARED = 6

# Types and predicates are closed lists. An entity or a relation can outlive its source message,
# so free text here could preserve the words of an erased message.
ENTITY_TYPES = ("person", "organization", "place", "product", "project", "event", "work", "animal")
PREDICATES = tuple(
    sorted(
        {*RELATIONSHIPS.values(), "likes", "dislikes", "uses", "member_of", "studies_at"}
        | {"lives_in", "based_in", "comes_from", "born_in", "works_at", "works_on"}
        | {"attended", "created", "founded", "leads", "owns", "part_of", "visited"}
    )
)

_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}


def _list(item: dict[str, Any], max_items: int) -> dict[str, Any]:
    """The bound stops a small model that has begun to repeat itself."""
    return {"type": "array", "items": item, "maxItems": max_items}


OBSERVE = Task(
    "observation",
    f"""You keep the long-term memory of a conversation. The input is one message, with its \
speaker, its time, and perhaps the question that it replies to. Note what the message states.
{ONLY_DATA}
{{"facts": [string], "entities": [{{"name", "type"}}], \
"relations": [{{"subject", "predicate", "object"}}], "commitments": [{{"text", "due", "topic"}}]}}
facts: what is worth knowing in a month. Each is one short sentence in the message's language \
that stands alone: names in place of pronouns, dates in place of "yesterday".
entities: proper names, spelled as in the message. type is one of {", ".join(ENTITY_TYPES)}.
relations: between two of those names, or the speaker and one of them, and true now. predicate \
is one of {", ".join(PREDICATES)}.
commitments: what someone promises to do or asks to be reminded of. due is an ISO 8601 time, or \
null. topic is a few words for the subject that should bring it up, or null.
Leave a list empty if the message has nothing for it. Greetings and questions give nothing.""",
    object_schema(
        facts=_list(_TEXT, MAX_FACTS),
        entities=_list(
            object_schema(name=_TEXT, type=_TEXT | {"enum": ENTITY_TYPES}), MAX_ENTITIES
        ),
        relations=_list(
            object_schema(subject=_TEXT, predicate=_TEXT | {"enum": PREDICATES}, object=_TEXT),
            MAX_RELATIONS,
        ),
        commitments=_list(
            object_schema(text=_TEXT, due=_TEXT_OR_NULL, topic=_TEXT_OR_NULL), MAX_COMMITMENTS
        ),
    ),
    max_tokens=1024,
)

COMPARE = Task(
    "comparison",
    f"""The input is a fact and some numbered others. Give the numbers of the others that cannot \
be true at the same time as the fact, such as another home or another employer of the same \
person. Facts that only differ, or add to each other, do not count. Most often there are none.
{ONLY_DATA}
{{"incompatible": [number]}}""",
    object_schema(incompatible=_list({"type": "integer"}, MAX_COMPARED)),
    max_tokens=512,
)

SUMMARIZE = Task(
    "summary",
    f"""Summarize the input's dated facts in at most three sentences, in their language. Keep \
names, numbers and dates. Add nothing.
{ONLY_DATA}
{{"summary": string}}""",
    object_schema(summary=_TEXT),
    max_tokens=512,
)
