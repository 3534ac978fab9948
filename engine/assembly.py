"""Builds the services, hands each what it needs, and starts and stops them in order."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from engine.erasure import Erasure
from engine.feed import Feed, FeedSettings
from engine.jobs import Jobs, JobSettings
from engine.limits import Limits
from engine.memories import Memories
from engine.recall import Recall, RecallSettings
from engine.scopes import Scopes
from engine.store.store import Store


@dataclass(frozen=True)
class EngineSettings:
    limits: Limits = field(default_factory=Limits)
    feed: FeedSettings = field(default_factory=FeedSettings)
    jobs: JobSettings = field(default_factory=JobSettings)
    recall: RecallSettings = field(default_factory=RecallSettings)


@dataclass(frozen=True)
class Engine:
    limits: Limits
    store: Store
    feed: Feed
    jobs: Jobs
    erasure: Erasure
    memories: Memories
    scopes: Scopes
    recall: Recall


@asynccontextmanager
async def open_engine(uri: str, database: str, settings: EngineSettings) -> AsyncIterator[Engine]:
    limits = settings.limits
    async with AsyncExitStack() as stack:
        store = await Store.open(uri, database)
        stack.push_async_callback(store.close)

        feed = Feed(store, settings.feed)
        stack.push_async_callback(feed.stop)
        await feed.start()

        jobs = Jobs(store, limits, settings.jobs)
        erasure = Erasure(store, jobs, limits)
        memories = Memories(store, jobs, erasure, limits)
        recall = Recall(store, feed, jobs, erasure, limits, settings.recall)

        # Jobs stop before the models that they use.
        stack.push_async_callback(recall.stop)
        stack.push_async_callback(jobs.stop)
        await recall.start()
        stack.push_async_callback(erasure.stop)
        erasure.start()
        yield Engine(limits, store, feed, jobs, erasure, memories, Scopes(store), recall)
