"""Writes schema/schema.graphql, or with --check fails if it is not current."""

import sys
from pathlib import Path

from resolvers.roots import RootSchema

SDL = Path(__file__).parent.parent / "schema" / "schema.graphql"


def main() -> None:
    current = f"{RootSchema().as_str()}\n"
    if "--check" not in sys.argv:
        SDL.write_text(current, encoding="utf-8")
    elif SDL.read_text(encoding="utf-8") != current:
        sys.exit("schema/schema.graphql is out of date: run `uv run python -m scripts.sdl`.")


if __name__ == "__main__":
    main()
