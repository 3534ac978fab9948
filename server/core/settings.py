import re
from dataclasses import dataclass, field

from engine.core.settings import check_all_positive, setting

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/\s*?#@]+")


@dataclass(frozen=True)
class ApiLimits:
    """What one request, socket or key may ask of the GraphQL API."""

    max_query_length: int = setting(2 * 2**20, "Characters in a GraphQL document.")
    max_query_tokens: int = setting(20_000, "Lexical tokens in a GraphQL document.")
    max_depth: int = setting(15, "Nesting of an operation's fields.")
    max_aliases: int = setting(100, "Aliases in an operation.")
    max_nodes: int = setting(250_000, "Objects that an operation could return at worst.")
    max_answer_bytes: int = setting(
        64 * 2**20, "Size of an answer as JSON, besides two copies of each long stored value."
    )
    max_subscriptions_per_socket: int = setting(100, "Open operations on one WebSocket.")
    max_subscriptions_per_key: int = setting(20_000, "Open subscriptions of a key, on each server.")
    max_requests_per_minute: int = setting(120_000, "Operations of a key, on each server.")

    def __post_init__(self) -> None:
        check_all_positive(self)


@dataclass(frozen=True)
class ServerSettings:
    """Where the server listens, which origins may call it, and how it logs."""

    host: str = setting("127.0.0.1", "Address to listen on. Any but loopback needs a key.")
    port: int = setting(8000, "Port to listen on; 0 picks a free one.")
    cors_origins: str | None = setting(
        None, "Origins whose pages may call the API, with commas between; * is any, given a key."
    )
    log_format: str = setting("text", "text, or json for an object a line.")
    limits: ApiLimits = field(default_factory=ApiLimits)

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise ValueError(f"port must be from 0 to 65535, got {self.port}")
        if self.log_format not in ("text", "json"):
            raise ValueError(f"log-format must be text or json, got {self.log_format!r}")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise ValueError(f"cors-origins: {origin!r} is not like https://app.example.com")

    @property
    def origins(self) -> list[str]:
        listed = (self.cors_origins or "").lower().replace(",", " ").split()
        return [origin.removesuffix("/") for origin in listed]


@dataclass(frozen=True)
class DatabaseSettings:
    """Which MongoDB to use: the embedded one in a folder, or one at a URI."""

    data_dir: str | None = setting(
        None, "Folder for the embedded MongoDB. By default, Reverie's in your user data folder."
    )
    mongo_uri: str | None = setting(
        None, "A replica set or sharded cluster to use instead of the embedded MongoDB."
    )
    database: str = setting("reverie", "Name of the MongoDB database.")
