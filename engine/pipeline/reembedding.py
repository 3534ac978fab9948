"""Which model a database's vectors are made with, and replacing those of any other.

It is the model of the running server that started last. Servers with another do not embed, so
two that disagree during a rollout do not undo each other's work.
"""

import asyncio
import logging
from collections import defaultdict
from functools import partial

from pymongo import ReturnDocument

from engine.core import clock
from engine.core.background import Background
from engine.jobs import JobKind, Jobs, JobState
from engine.models.embedder import Embedder
from engine.records import Document
from engine.store.layout import JOBS, META, VECTORS
from engine.store.store import Store
from engine.store.transaction import Transaction

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
TIMEOUT_SECONDS = 4 * HEARTBEAT_SECONDS
STALE_PER_HEARTBEAT = 500


class Reembedder:
    """Agrees with other servers on the model, and queues jobs for vectors of any other."""

    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store = store
        self._jobs = jobs
        self._started_at = clock.now()
        self._current: str | None = None
        self._first_claim = asyncio.Lock()
        self._model: str | None = None
        """This server's, once it has loaded."""
        self._background = Background()

    def use_model(self, embedder: Embedder) -> None:
        self._model = embedder.identity

    def start(self) -> None:
        self._background.repeat("Re-embedding", self._heartbeat, HEARTBEAT_SECONDS)

    async def stop(self) -> None:
        await self._background.stop()

    async def is_current(self, model: str) -> bool:
        if self._current is None:
            async with self._first_claim:
                if self._current is None:
                    await self._claim(model)
        return self._current == model

    async def _heartbeat(self) -> None:
        """Keep the claim while the model is down: an outage is no reason to re-embed."""
        if self._model is not None:
            await self._claim(self._model)
            if self._current == self._model:
                await self._queue_stale(self._model)

    async def _claim(self, model: str) -> None:
        ours = {"model": {"$literal": model}, "started_at": self._started_at, "seen_at": "$$NOW"}
        timed_out = {"$lt": ["$seen_at", {"$subtract": ["$$NOW", 1000 * TIMEOUT_SECONDS]}]}
        wins = {"$or": [{"$lte": ["$started_at", self._started_at]}, timed_out]}
        agrees = {"$eq": ["$model", {"$literal": model}]}
        changes = {name: {"$cond": [wins, value, f"${name}"]} for name, value in ours.items()}
        changes["seen_at"] = {"$cond": [{"$or": [wins, agrees]}, "$$NOW", "$seen_at"]}
        claim = await self._store[META].find_one_and_update(
            {"_id": "embedding_model"},
            [{"$set": changes}],
            upsert=True,
            return_document=ReturnDocument.AFTER,
        )
        if claim["model"] not in (model, self._current):
            logger.warning(
                "A newer server embeds with another model. This one leaves the vectors to it, "
                "and finds the memories that it embeds by their words alone"
            )
        self._current = claim["model"]

    async def _queue_stale(self, model: str) -> None:
        """A little at a time, and only when nothing waits, so that new memories come first."""
        others = {"$or": [{"model": {"$lt": model}}, {"model": {"$gt": model}}]}
        stages: list[Document] = [
            {"$match": others},
            {"$limit": STALE_PER_HEARTBEAT},
            {"$project": {"scope": 1}},
        ]
        stale = await self._store.aggregate(VECTORS, stages)
        due = {"kind": JobKind.EMBED, "run_at": {"$lte": clock.now()}, "state": JobState.QUEUED}
        if not stale or await self._store[JOBS].find_one(due, {"_id": 1}):
            return
        by_scope = defaultdict(list)
        for document in stale:
            by_scope[document["scope"]].append(document["_id"])
        for scope, ids in by_scope.items():
            await self._store.write(scope, partial(self._replace, others | {"_id": {"$in": ids}}))

    async def _replace(self, stale: Document, transaction: Transaction) -> None:
        if ids := [each["_id"] for each in await transaction.documents(VECTORS, stale, {"_id": 1})]:
            await transaction.delete(VECTORS, {"_id": {"$in": ids}})
            await self._jobs.enqueue(transaction, {JobKind.EMBED: ids})
