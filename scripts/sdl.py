"""Writes schema/schema.graphql, or with --check fails if it is stale."""

from resolvers.roots import RootSchema
from scripts.generated import keep_current

if __name__ == "__main__":
    keep_current("schema/schema.graphql", f"{RootSchema().as_str()}\n", "scripts.sdl")
