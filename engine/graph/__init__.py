"""The knowledge graph: entities, the relations between them, and traversal."""

from engine.graph.entities import Entities, EntityDraft
from engine.graph.relations import RelationDraft, RelationFilter, Relations
from engine.graph.traversal import Subgraph, Traversal

__all__ = [
    "Entities",
    "EntityDraft",
    "RelationDraft",
    "RelationFilter",
    "Relations",
    "Subgraph",
    "Traversal",
]
