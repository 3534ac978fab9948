"""Collects the distinct mentions of one text."""

from dataclasses import replace

from engine.core.limits import MAX_MENTIONS
from engine.language.extraction.interface import MAX_NAME_LENGTH, Mention
from engine.language.names import name_key


class MentionList:
    """The first `MAX_MENTIONS` entities of a text, each with one mention."""

    def __init__(self) -> None:
        self.mentions: list[Mention] = []
        self._positions: dict[tuple[str, str], int] = {}

    def add(self, *mentions: Mention) -> bool:
        """Adds all of them, or none if there is no room."""
        new = {_keys(each)[0] for each in mentions if self._position(each) is None}
        too_long = any(len(each.name) > MAX_NAME_LENGTH for each in mentions)
        if too_long or len(self.mentions) + len(new) > MAX_MENTIONS:
            return False
        for mention in mentions:
            position = self._position(mention)
            if position is None:
                for key in _keys(mention):
                    self._positions.setdefault(key, len(self.mentions))
                self.mentions.append(mention)
            elif mention.guessed_type and not self.mentions[position].guessed_type:
                kept = self.mentions[position]
                self.mentions[position] = replace(kept, guessed_type=mention.guessed_type)
        return True

    def get(self, mention: Mention) -> Mention | None:
        """The listed mention of the same entity."""
        position = self._position(mention)
        return None if position is None else self.mentions[position]

    def _position(self, mention: Mention) -> int | None:
        return self._positions.get(_keys(mention)[0])


def _keys(mention: Mention) -> list[tuple[str, str]]:
    """The first is its identity."""
    if mention.is_user:
        return [("user", "")]
    by_name = ("name", name_key(mention.name))
    return [("id", mention.entity_id), by_name] if mention.entity_id else [by_name]
