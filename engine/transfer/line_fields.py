"""The fields of an export's lines, as the annotations of a dataclass declare them."""

from dataclasses import MISSING, fields
from types import NoneType
from typing import Annotated, Any, get_origin, get_type_hints

from engine.records import Document, Record, class_of
from engine.records.fields import Arrival, FieldOption, Reference, all_marks, split_hint


class LineField:
    """Tells export and restore how to name, check and remap one field of a line."""

    def __init__(self, name: str, hint: Any, *, has_default: bool = False) -> None:
        bare, marks = split_hint(hint)
        self.name = name
        self.hint = hint
        self.is_list = get_origin(bare) is list
        self.is_nullable = NoneType in marks
        self.is_required = FieldOption.REQUIRED in marks or not (has_default or self.is_nullable)
        marks = all_marks(hint)
        self.is_own_id = FieldOption.OWN_ID in marks
        self.is_erased_with = FieldOption.ERASED_WITH in marks
        self.target: type[Record] | None = next(
            (class_of(mark.id_prefix) for mark in marks if isinstance(mark, Reference)), None
        )
        """The class of the records whose ids it holds."""

    def ids_in(self, values: Document) -> list[str]:
        if self.name not in values:
            return []
        return values[self.name] if self.is_list else [values[self.name]]


def fields_of(cls: type[Any]) -> list[LineField]:
    hints = get_type_hints(cls, include_extras=True)
    if issubclass(cls, Record):
        hints["id"] = Annotated[str, Reference(cls.id_prefix), FieldOption.OWN_ID]
    found: dict[str, LineField] = {}
    for each in fields(cls):
        marks = split_hint(hints[each.name])[1]
        if FieldOption.ARRIVAL in marks:
            found["arrival"] = LineField("arrival", Arrival)
        elif FieldOption.NOT_EXPORTED not in marks:
            has_default = each.default is not MISSING or each.default_factory is not MISSING
            found[each.name] = LineField(each.name, hints[each.name], has_default=has_default)
    return list(found.values())
