"""Writes the settings page from the flags of `reverie serve`, or with --check compares it."""

from scripts.generated import keep_current
from server.cli.serve import serve_command

INTRODUCTION = """\
# Settings

Each flag of `reverie serve` is also a variable: `--port` is `REVERIE_PORT`. The flag wins.
Give secrets as variables, since other users of a machine can read a command line.
[`REVERIE_ADMIN_KEY`](../guides/keys.md) has no flag.

| Flag | Default | Meaning |
|---|---|---|
"""


def main() -> None:
    rows = (
        f"| `{option.opts[0]}` | {'' if option.default in (None, '') else f'`{option.default}`'} "
        f"| {getattr(option, 'help', '')} |\n"
        for option in serve_command.params
    )
    keep_current(
        "docs/reference/settings.md", INTRODUCTION + "".join(rows), "scripts.settings_page"
    )


if __name__ == "__main__":
    main()
