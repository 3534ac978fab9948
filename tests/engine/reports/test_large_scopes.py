"""Large scopes are counted and listed in other ways than small ones, with the same answers.

The sizes from which a scope is large are lowered here, so that a few thousand memories will do.
"""

import random
import secrets
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from engine.core import clock
from engine.core.errors import BadInput, LimitExceeded
from engine.core.rights import Rights, Role
from engine.core.scope import Reach, decode
from engine.memories import MemoryFilter
from engine.records import Memory, MemoryKind
from engine.reports import counts, histogram
from engine.reports.counts import Grouping, Interval, MemoryCounts
from engine.reports.stats import Stats
from engine.sessions import latest, listing
from engine.sessions.listing import Sessions
from engine.store import driver, lists, queries
from engine.store.counting import less_expired
from engine.store.layout import FORMAT, INDEXES, META
from engine.store.paging import ListQuery, PageRequest
from engine.store.store import Store
from engine.tenancy.tree import ChildScope

ROOT = Rights(Role.ADMIN)
PAST, FUTURE = datetime(2020, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)
BELOW = Reach.WITH_DESCENDANTS
SPANS = [(["a"], BELOW), (["a", "x"], Reach.EXACT), (["a", "x"], Reach.WITH_ANCESTORS)]
CLOCK_CHANGES = {
    "Europe/Oslo": datetime(2010, 10, 31, 1, tzinfo=UTC),
    # A day without a midnight, a change of half an hour, one back across midnight, a lost day.
    "America/Sao_Paulo": datetime(2010, 10, 17, 3, tzinfo=UTC),
    "Australia/Lord_Howe": datetime(2010, 10, 2, 15, 30, tzinfo=UTC),
    "America/St_Johns": datetime(2010, 11, 7, 2, 31, tzinfo=UTC),
    "Pacific/Apia": datetime(2011, 12, 30, 10, tzinfo=UTC),
    "+05:45": datetime(2010, 12, 31, 18, 15, tzinfo=UTC),
}
CLEAN = 3000


def memory(scope, occurred_at, **fields):
    arrival = secrets.token_hex(13)[:25]
    return Memory(
        id=f"mem_{arrival}",
        scope=scope,
        created_at=PAST,
        updated_at=PAST,
        arrival=arrival,
        sort_key=clock.sortable(occurred_at) + arrival,
        occurred_at=occurred_at,
        text="Hello",
        **{"kind": MemoryKind.MESSAGE} | fields,
    )


def varied():
    pick = random.Random(1).choice
    for _ in range(2000):
        minutes = pick([pick(range(-150, 150)), 15 * pick(range(-300, 300))])
        moment = pick(list(CLOCK_CHANGES.values())) + timedelta(minutes=minutes)
        yield memory(
            pick(["/", "/a/", "/a/x/", "/a/x/", "/a/x/", "/a/y/", "/ab/"]),
            moment - pick([0, 1]) * clock.MILLISECOND,
            kind=pick([MemoryKind.MESSAGE] * 9 + [MemoryKind.FACT] * 5 + list(MemoryKind)),
            importance=pick([0.5] * 6 + [0.1, 1]),
            session=pick([None, "long", f"{moment:%j}", f"{moment:%j}", f"{moment:%m}"]),
            speaker=pick([None, "Ana", "Bo"]),
            tags=pick([[], ["red"], ["red", "blue"]]),
            expires_at=pick([None] * 6 + [PAST, FUTURE]),
            valid_from=pick([None] * 4 + [PAST, FUTURE]),
            valid_to=pick([None] * 4 + [PAST, FUTURE]),
        )
    for moment in [clock.EARLIEST, clock.EPOCH, clock.LATEST.replace(microsecond=999_000)]:
        for n in range(60):
            inward = timedelta(days=n if moment == clock.EARLIEST else -n)
            yield memory(f"/year/{moment.year}/", moment + inward)


def chats():
    """In short sessions, and in three long ones. One in 500 has expired, ended or has a tag."""
    for n, (scope, length) in product(range(CLEAN), [("/short/", 4), ("/long/", 1000)]):
        rare = {0: {"expires_at": PAST}, 1: {"valid_to": PAST}, 2: {"tags": ["rare"]}}
        moment = PAST + timedelta(hours=n)
        yield memory(scope, moment, session=str(n // length), **rare.get(n % 500, {}))


@pytest.fixture(scope="module")
def stored(mongo):
    """No server runs on this database, so that what has expired stays."""
    database, memories = mongo[f"test_{secrets.token_hex(6)}"], [*varied(), *chats()]
    database[META].insert_one(dict(FORMAT))
    database.memories.insert_many(each.to_document() for each in memories)
    database.memories.create_indexes(INDEXES["memories"])
    yield database, memories
    mongo.drop_database(database)


@pytest.fixture
async def store(stored, mongo_uri, monkeypatch):
    monkeypatch.setattr(lists, "FEW_TO_COUNT", 10)
    monkeypatch.setattr(counts, "FEW_TO_READ", 10)
    monkeypatch.setattr(histogram, "LONG_RUN", 100)
    monkeypatch.setattr(listing, "FEW_TO_GROUP", 10)
    monkeypatch.setattr(latest, "WALKED_PER_SESSION", 10)
    opened = Store(driver.connect(mongo_uri, stored[0].name), sharded=False)
    yield opened
    await opened.close()


class Unmerged:
    async def resolve(self, rights, memory_filter):
        return memory_filter


def chart(store, scope, reach, interval, zone="UTC", grouping=Grouping.KIND, **conditions):
    return MemoryCounts(store, Unmerged()).count(
        ROOT,
        scope,
        reach=reach,
        memory_filter=MemoryFilter(any_validity=True, **conditions),
        interval=interval,
        time_zone=zone,
        grouping=grouping,
    )


def total_query(scope, reach, **conditions):
    selected = ROOT.readable(scope, reach).query()
    return ListQuery("memories", selected | MemoryFilter(**conditions).conditions(clock.now()))


@pytest.mark.parametrize("validity", [{"any_validity": True}, {}, {"valid_at": FUTURE}])
async def test_totals_are_those_of_the_plain_query(store, stored, validity):
    filters = [
        {},
        {"kinds": [MemoryKind.FACT, MemoryKind.BLOCK]},
        {"speaker": "Ana"},
        {"session": "long"},
        {"tags": ["red", "blue"]},
        {"since": CLOCK_CHANGES["Europe/Oslo"], "until": CLOCK_CHANGES["Pacific/Apia"]},
    ]
    wanted = [total_query(*span, **each, **validity) for span, each in product(SPANS, filters)]
    expected = [stored[0].memories.count_documents(each.query) for each in wanted]
    assert min(expected) > lists.FEW_TO_COUNT
    assert await store.count([total_query(["none"], BELOW), *wanted]) == [0, *expected]


@pytest.mark.parametrize(("zone", "change"), CLOCK_CHANGES.items())
async def test_a_chart_is_that_of_the_plain_aggregation(store, monkeypatch, zone, change):
    def around(**length):
        return {"since": change - timedelta(**length), "until": change + timedelta(**length)}

    cases = [
        (*SPANS[0], Interval.MINUTE, around(minutes=40)),
        (*SPANS[1], Interval.HOUR, around(hours=9)),
        (*SPANS[0], Interval.DAY, around(days=4)),
        (*SPANS[2], Interval.WEEK, around(days=20) | {"grouping": None}),
        (*SPANS[2], Interval.MONTH, {"kinds": [MemoryKind.FACT, MemoryKind.BLOCK]}),
        ([], BELOW, Interval.YEAR, around(days=900)),
        (*SPANS[0], None, {}),
        (["year", "1"], BELOW, Interval.WEEK, {}),
        (["year", "1970"], BELOW, Interval.WEEK, {}),
        (["year", "9999"], BELOW, Interval.MONTH, {}),
    ]

    async def charts():
        return [await chart(store, *case, zone, **others) for *case, others in cases]

    found = await charts()
    monkeypatch.setattr(histogram.Histogram, "answers", lambda _: False)
    assert all(found)
    assert found == await charts()


async def test_a_large_chart_refuses_what_a_small_one_does(store, monkeypatch):
    with pytest.raises(BadInput, match="timeZone"):
        await chart(store, ["a"], BELOW, Interval.DAY, "Mars/Olympus")
    monkeypatch.setattr(counts, "MAX_COUNTS", 5)
    for interval in (Interval.MINUTE, Interval.MONTH):
        with pytest.raises(LimitExceeded, match="interval"):
            await chart(store, ["a"], BELOW, interval)


@pytest.mark.parametrize(
    ("scope", "reach", "first"),
    [(*SPANS[0], 25), (*SPANS[1], 3), (*SPANS[2], 30), (["long"], BELOW, 1)],
)
@pytest.mark.parametrize("descending", [True, False])
async def test_pages_of_sessions_are_those_of_all_the_memories(
    store, stored, scope, reach, first, descending
):
    keys, scopes = defaultdict(list), ROOT.readable(scope, reach)
    for each in stored[1]:
        if each.scope in scopes and each.session and not each.is_expired(clock.now()):
            keys[each.scope, each.session].append(each.sort_key)
    expected = [(max(k), *name, len(k), clock.from_sortable(min(k))) for name, k in keys.items()]

    found, more = [], True
    while more:
        request = PageRequest(first, found[-1][0] if found else None, descending)
        page = await Sessions(store).page(ROOT, scope, reach, request)
        found += [(s.sort_key, s.scope, s.name, s.memory_count, s.started_at) for s in page.items]
        more = page.has_next
        assert len(page.items) == first or (page.items and not more)
    assert found == sorted(expected, reverse=descending)
    assert await store.count([page.list_query]) == [len(expected)]
    up_to_third = PageRequest(first, None, descending, before=found[:3][-1][0])
    page = await Sessions(store).page(ROOT, scope, reach, up_to_third)
    assert [each.sort_key for each in page.items] == [each[0] for each in found[:3][:-1][:first]]


async def test_more_scopes_than_can_be_merged_give_the_same_answers(store, monkeypatch):
    async def sessions(request):
        page = await Sessions(store).page(ROOT, ["a"], BELOW, request)
        return page.items, page.has_next

    async def answers():
        return [
            await sessions(PageRequest(3, descending=True)),
            await sessions(PageRequest(500, descending=True)),
            await sessions(PageRequest(3)),
            await chart(store, ["a"], BELOW, Interval.YEAR),
            await store.count([total_query(["a"], BELOW, since=CLOCK_CHANGES["Europe/Oslo"])]),
        ]

    expected = await answers()
    monkeypatch.setattr(queries, "_MERGED_SCOPES", 1)
    assert await answers() == expected


@pytest.mark.parametrize(
    ("totals", "expired", "expected"),
    [([9, 7], [2, 0, 0], Counter(n=7)), ([9, 8, 7], [4, 3, 2, 1], None)],
)
async def test_a_count_is_repeated_if_expired_memories_go_meanwhile(totals, expired, expected):
    def in_turn(values):
        async def count():
            return +Counter(n=values.pop(0))

        return count

    assert await less_expired(in_turn(totals), in_turn(expired)) == expected


@contextmanager
def work(database):
    """The commands on memories, and the index keys and documents that they examined."""
    done = Counter()
    database.command("profile", 2)
    try:
        yield done
    finally:
        database.command("profile", 0)
    for each in database.system.profile.find({"ns": database.memories.full_name}):
        done.update(commands=1, keys=each["keysExamined"], documents=each["docsExamined"])
    database.system.profile.drop()


async def test_large_counts_read_each_key_once_and_only_expired_documents(store, stored):
    database, memories = stored
    expired = sum(each.is_expired(clock.now()) for each in memories)
    short = (["short"], BELOW)
    for counting, keys in [
        (lambda: store.count([total_query(*short)]), CLEAN),
        (lambda: store.count([total_query(*short, kinds=[MemoryKind.MESSAGE])]), CLEAN),
        (lambda: store.count([total_query(*short, tags=["rare"])]), 0),
        (lambda: chart(store, *short, Interval.WEEK, "Europe/Oslo"), CLEAN),
    ]:
        with work(database) as done:
            await counting()
        assert done["documents"] < 2 * expired + 100
        assert keys <= done["keys"] < keys + 2 * expired + 400


async def test_a_page_of_short_sessions_reads_little_more_than_itself(store, stored):
    for after in (None, clock.sortable(PAST + timedelta(days=50))):
        with work(stored[0]) as done:
            page = await Sessions(store).page(ROOT, ["short"], BELOW, PageRequest(5, after, True))
        assert len(page.items) == 5
        assert done["documents"] < 100
        assert done["keys"] < CLEAN / 10


async def test_commands_do_not_grow_with_the_number_of_large_scopes(store, stored):
    commands, stats = [], Stats(store)
    for names in (["/a/"], ["/a/", "/ab/", "/short/", "/long/", "/year/"]):
        children = await stats.of_subtrees([ChildScope(name, False) for name in names])
        with work(stored[0]) as done:
            found = await stats.records(Memory, children)
        plain = [total_query(decode(name), BELOW, any_validity=True).query for name in names]
        assert found == [stored[0].memories.count_documents(query) for query in plain]
        commands.append(done["commands"])
    assert commands[0] == commands[1]
