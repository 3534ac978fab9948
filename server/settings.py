from dataclasses import dataclass

from engine.settings import setting


@dataclass(frozen=True)
class ServerSettings:
    host: str = setting("127.0.0.1", "Address to listen on. Any but loopback needs a key.")
    port: int = setting(8000, "Port to listen on; 0 picks a free one.")

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise ValueError("port must be from 0 to 65535")


@dataclass(frozen=True)
class DatabaseSettings:
    data_dir: str | None = setting(
        None, "Folder for the embedded MongoDB. By default, Reverie's in your user data folder."
    )
    mongo_uri: str | None = setting(
        None, "A replica set or sharded cluster to use instead of the embedded MongoDB."
    )
    database: str = setting("reverie", "Name of the MongoDB database.")
