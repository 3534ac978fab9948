"""The models behind recall by meaning: getting them, running them, and doing without them."""

from engine.embedding.embedder import Embedder, Embedding, Floats, ModelFailure
from engine.embedding.keeper import Keeper, ModelState

__all__ = ["Embedder", "Embedding", "Floats", "Keeper", "ModelFailure", "ModelState"]
