"""The fields that a 0.1.0 server lacks. It refuses a request for them before doing anything."""

import re

from reverie._conversion import selection
from reverie.errors import BadInput, ReverieError
from reverie.models import Memory

_LATER = {
    "quote": "quote",
    "sourceIds": "sourceIds",
    "supersededBy": f"supersededBy {selection(Memory)}",
}
_SELECTED = re.compile(rf" (\w+: )?({'|'.join(map(re.escape, _LATER.values()))})(?= )")
_REFUSALS = tuple(f"Cannot query field '{name}'" for name in _LATER)


def lacks_a_field(error: ReverieError) -> bool:
    return isinstance(error, BadInput) and str(error).startswith(_REFUSALS)


def without_later_fields(document: str) -> str:
    return _SELECTED.sub("", document)
