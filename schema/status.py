"""The Status type."""

import strawberry

from engine.models import loader
from schema.fields import described

ModelState = loader.ModelState
strawberry.enum(ModelState, description="Whether a model can be used.")


@strawberry.type(description="How the server that answers, and its database, are doing.")
class Status:
    version: str = described("Reverie's version.")
    mongo_version: str = described("MongoDB's version.")
    format_version: int = described("The version of the stored format.")
    model: str = described("The embedding model.")
    model_state: ModelState = described("Until it is READY, recall uses keywords only.")
    parser_state: ModelState = described("Until it is READY, LINK jobs wait.")
    feed_lag_seconds: float = described("How far this server's feed is behind MongoDB.")
    oplog_window_seconds: float | None = described(
        "How old a cursor can be and still resume. Null on a sharded cluster, and where "
        "Reverie's MongoDB user may not read the oplog."
    )
    subscribers: int = described("Open subscriptions on this server.")
    pending_jobs: int = described("Jobs that are queued or running, in all scopes.")
    failed_jobs: int = described("Jobs that have used up their tries, in all scopes.")
    index_bytes: float = described("Memory that this server's recall indexes take.")
    attention: list[str] = described("What an operator should look into, a sentence each.")
