"""The error that every model raises."""

from engine.core.errors import Unavailable


class ModelFailure(Unavailable):
    """A model is unavailable, or gave no usable answer. The message quotes no memory and no key."""
