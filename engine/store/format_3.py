"""The migration to format 3, in which an entity is found by any word of its names."""

from engine.language.names import name_words
from engine.records import Document, Entity
from engine.store.migrations import Migration, UpdateDocuments


def _add_name_words(entity: Document) -> Document:
    return {"$set": {"name_words": name_words([entity["name"], *entity["aliases"]])}}


TO_FORMAT_3: Migration = (UpdateDocuments(Entity.collection, _add_name_words),)
