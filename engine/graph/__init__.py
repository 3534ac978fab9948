"""The knowledge graph: entities, the relations between them, and traversal."""

from engine.graph.entities import Entities, EntityDraft
from engine.graph.relation_filter import RelationFilter
from engine.graph.relations import RelationDraft, Relations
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
