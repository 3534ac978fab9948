"""JSON can carry half of a surrogate pair, which is not text and which nothing can store."""

import re

from engine.errors import BadInput

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_unicode(variables: dict[str, object]) -> None:
    pending: list[tuple[str, object]] = [(f"${name}", value) for name, value in variables.items()]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            if not value.isascii() and (found := _SURROGATE.search(value)):
                raise BadInput(
                    f"{path:.200}: has a lone surrogate, \\u{ord(found[0]):04x}, at character "
                    f"{found.start()}; the text was probably cut in the middle of an emoji"
                )
        elif isinstance(value, dict):
            for key, child in value.items():
                pending += [(f"{path:.200}.{key:.50}", child), (f"{path:.200}, in a key", key)]
        elif isinstance(value, list):
            pending += [
                (f"{path:.200}[{position}]", child)
                for position, child in enumerate(value)
                if isinstance(child, str | dict | list)
            ]
