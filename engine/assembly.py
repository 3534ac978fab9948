"""Builds the services, hands each what it needs, and starts and stops them in order."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from engine.agent.compaction import Compaction
from engine.agent.consolidation import Consolidation
from engine.agent.context import ContextBuilder
from engine.agent.procedures import Procedures
from engine.agent.profile import Profiles
from engine.agent.reminders import Reminders, TopicMatcher
from engine.agent.reminders.service import erase_derived_reminders
from engine.core.limits import Limits
from engine.episodes import Episodes
from engine.episodes.forming import erase_episodes, remove_from_episodes
from engine.erasure import Erasure, erase_records
from engine.feed import Feed, FeedSettings
from engine.graph import Entities, Relations, Traversal
from engine.graph.erasure import erase_entities, erase_relations
from engine.graph.maintenance import clean_up_links
from engine.jobs import JobKind, Jobs, JobSettings
from engine.language.extraction import RuleExtractor
from engine.memories import Memories
from engine.memories.blocks import Blocks
from engine.memories.conflicts import release_conflicts
from engine.memories.usage import Usage
from engine.memories.working import WorkingMemory, release_uses
from engine.models.settings import LlmSettings
from engine.models.tokenizer import TokenizerLoader, TokenizerSettings
from engine.pipeline.linking import Linker
from engine.pipeline.llm.observer import Observer
from engine.pipeline.llm.reflector import Reflector
from engine.recall import Recall, RecallSettings
from engine.recall.hyde import Llm
from engine.records import Entity, Episode, Relation, Reminder, ScopeState, SessionLog
from engine.reports.context_queries import ContextQueries, ContextQuerySettings
from engine.reports.counts import MemoryCounts
from engine.reports.provenance import Provenance
from engine.reports.stats import Stats
from engine.reports.status import Monitor
from engine.sessions.listing import Sessions
from engine.sessions.logs import SessionLogs, erase_session_logs
from engine.store.store import Store
from engine.tenancy.keys import Keys
from engine.tenancy.settings import SettingsStore
from engine.tenancy.tree import Scopes
from engine.transfer.exports import Exports
from engine.transfer.imports import Imports, ImportSettings


@dataclass(frozen=True)
class EngineSettings:
    limits: Limits = field(default_factory=Limits)
    feed: FeedSettings = field(default_factory=FeedSettings)
    jobs: JobSettings = field(default_factory=JobSettings)
    recall: RecallSettings = field(default_factory=RecallSettings)
    context: TokenizerSettings = field(default_factory=TokenizerSettings)
    context_queries: ContextQuerySettings = field(default_factory=ContextQuerySettings)
    llm: LlmSettings = field(default_factory=LlmSettings)
    imports: ImportSettings = field(default_factory=ImportSettings)


@dataclass(frozen=True)
class Engine:
    limits: Limits
    store: Store
    feed: Feed
    jobs: Jobs
    erasure: Erasure
    memories: Memories
    entities: Entities
    relations: Relations
    traversal: Traversal
    episodes: Episodes
    provenance: Provenance
    sessions: Sessions
    session_logs: SessionLogs
    counts: MemoryCounts
    scopes: Scopes
    stats: Stats
    scope_settings: SettingsStore
    recall: Recall
    blocks: Blocks
    usage: Usage
    working: WorkingMemory
    procedures: Procedures
    reminders: Reminders
    profiles: Profiles
    compaction: Compaction
    context_builder: ContextBuilder
    context_queries: ContextQueries
    consolidation: Consolidation
    llm: Llm
    exports: Exports
    imports: Imports
    keys: Keys
    monitor: Monitor


@asynccontextmanager
async def open_engine(uri: str, database: str, settings: EngineSettings) -> AsyncIterator[Engine]:
    limits = settings.limits
    async with AsyncExitStack() as stack:
        store = await Store.open(uri, database)
        stack.push_async_callback(store.close)
        store.read_ms = limits.max_operation_seconds * 1000

        context_queries = ContextQueries(store, uri, limits, settings.context_queries)
        stack.push_async_callback(context_queries.stop)

        feed = Feed(store, settings.feed)
        stack.push_async_callback(feed.stop)
        await feed.start()

        jobs = Jobs(store, limits, settings.jobs)
        erasure = Erasure(store, jobs, limits)
        erasure.dependants += [
            clean_up_links,
            remove_from_episodes,
            release_conflicts,
            release_uses,
            erase_derived_reminders,
        ]
        erasure.erasers |= {
            Entity: erase_entities,
            Relation: erase_relations,
            Episode: erase_episodes,
            Reminder: partial(erase_records, Reminder),
            SessionLog: erase_session_logs,
            ScopeState: partial(erase_records, ScopeState),
        }
        scope_settings, episodes = SettingsStore(store), Episodes(store)
        memories = Memories(store, jobs, erasure, scope_settings, limits)
        recall = Recall(store, feed, jobs, erasure, limits, settings.recall)
        reminders = Reminders(store, TopicMatcher(recall.embedder, settings.recall), limits)
        consolidation = Consolidation(store, memories, scope_settings, settings.recall)
        tokens, working, profiles = (
            TokenizerLoader(settings.context),
            WorkingMemory(store),
            Profiles(store, limits),
        )
        compaction = Compaction(store, memories, tokens)
        llm = Llm(settings.llm)

        stack.push_async_callback(tokens.stop)
        # Jobs stop before the models that they use.
        stack.push_async_callback(llm.stop)
        stack.push_async_callback(recall.stop)
        stack.push_async_callback(jobs.stop)
        await recall.start()
        linker = Linker(
            store, jobs, scope_settings, RuleExtractor(), reminders, has_llm=bool(llm.chat)
        )
        jobs.handle(JobKind.LINK, linker.run)
        if llm.chat:
            observer = Observer(llm.chat, store, jobs, scope_settings, memories, reminders)
            jobs.handle(JobKind.OBSERVE, observer.run, observer.ready)
            reflector = Reflector(llm.chat, store, scope_settings, memories, recall, limits)
            consolidation.reflectors.append(reflector.reflect)
        for service in (erasure, reminders, consolidation):
            stack.push_async_callback(service.stop)
            service.start()
        yield Engine(
            limits=limits,
            store=store,
            feed=feed,
            jobs=jobs,
            erasure=erasure,
            memories=memories,
            entities=Entities(store, jobs, limits),
            relations=Relations(store, jobs, limits),
            traversal=Traversal(store, limits),
            episodes=episodes,
            provenance=Provenance(store, episodes, limits),
            sessions=Sessions(store),
            session_logs=SessionLogs(store, limits),
            counts=MemoryCounts(store, memories),
            scopes=Scopes(store),
            stats=Stats(store),
            scope_settings=scope_settings,
            recall=recall,
            blocks=Blocks(memories, limits),
            usage=Usage(store, memories, working, limits),
            working=working,
            procedures=Procedures(memories, recall, limits),
            reminders=reminders,
            profiles=profiles,
            compaction=compaction,
            context_builder=ContextBuilder(
                store, profiles, working, compaction, recall, tokens, limits
            ),
            context_queries=context_queries,
            consolidation=consolidation,
            llm=llm,
            exports=Exports(store, erasure),
            imports=Imports(store, jobs, limits, settings.imports),
            keys=Keys(store),
            monitor=Monitor(store, feed, recall),
        )
