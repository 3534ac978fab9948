"""Turns settings dataclasses into flags, each with its REVERIE_* variable."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import click

T = TypeVar("T")


def options_for(cls: type[Any]) -> list[click.Option]:
    options: list[click.Option] = []
    hints = get_type_hints(cls)
    for field in fields(cls):
        hint = hints[field.name]
        if isinstance(hint, type) and is_dataclass(hint):
            options += options_for(hint)
            continue
        name = field.name.replace("_", "-")
        options.append(
            click.Option(
                [f"--{name}/--no-{name}" if hint is bool else f"--{name}"],
                type=hint if hint in (int, float, bool) else str,
                default=field.default,
                envvar=f"REVERIE_{field.name.upper()}",
                help=field.metadata["description"],
                show_default=True,
                show_envvar=True,
            )
        )
    return options


def settings_from(cls: type[T], values: dict[str, Any]) -> T:
    arguments = {
        name: settings_from(hint, values)
        if isinstance(hint, type) and is_dataclass(hint)
        else values[name]
        for name, hint in get_type_hints(cls).items()
    }
    try:
        return cls(**arguments)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
