"""simplemma's English dictionary."""

from collections.abc import Mapping
from functools import cache

from simplemma.strategies import DefaultDictionaryFactory


@cache
def lemmas() -> Mapping[str, str]:
    """The lemma of each form. Names are listed with their capital."""
    return DefaultDictionaryFactory().get_dictionary("en")
