"""The lines of the MCP reference memory server's file: entities with observations, relations."""

from typing import Any

from server.importers.fields import field_of
from server.importers.graph import ImportedGraph, name_in


def read_entity(row: dict[str, Any], place: str, graph: ImportedGraph) -> list[dict[str, Any]]:
    """An observation such as "Likes tea" says nothing without its entity's name."""
    name = name_in(row, "name")
    has_type = (field_of(row, "entityType") or "").strip()
    graph.entities[name] = (place, name_in(row, "entityType") if has_type else None)
    return [
        {"text": observation.strip() and f"{name}: {observation}", "metadata": {"entity": name}}
        for observation in dict.fromkeys(field_of(row, "observations", like="tags") or ())
    ]


def read_relation(row: dict[str, Any]) -> tuple[str, str, str]:
    return name_in(row, "from"), name_in(row, "relationType"), name_in(row, "to")
