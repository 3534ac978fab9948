from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.language.dates import find_dates
from engine.language.folding import fold
from engine.language.passages import WHOLE_TEXT_BYTES, split_passages
from engine.language.terms import Analyzer
from engine.recall.index.analysis import analyze_passage
from engine.recall.ranking.query import parse_query

WEDNESDAY = date(2024, 3, 13)


def spans(text, today=WEDNESDAY):
    found, _ = find_dates(fold(text), today, [today.year])
    return " ".join(f"{date.fromordinal(a)}..{date.fromordinal(b - 1)}" for a, b in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on 5 January 2023", "2023-01-05..2023-01-05"),
        ("Jan. 5th, 2023", "2023-01-05..2023-01-05"),
        ("the 2nd of May", "2024-05-02..2024-05-02"),
        ("at 2023-01-05T10:00:00Z", "2023-01-05..2023-01-05"),
        ("在2023年1月5日开会", "2023-01-05..2023-01-05"),
        ("25.12.2023", "2023-12-25..2023-12-25"),
        ("01/02/2023", "2023-02-01..2023-02-01 2023-01-02..2023-01-02"),
        ("June 2022", "2022-06-01..2022-06-30"),
        ("in February", "2024-02-01..2024-02-29"),
        ("in 2021", "2021-01-01..2021-12-31"),
        ("summer of 2022", "2022-06-01..2022-08-31"),
        ("last summer", "2023-06-01..2023-08-31"),
        ("next March", "2025-03-01..2025-03-31"),
        ("yesterday", "2024-03-12..2024-03-12"),
        ("last Friday", "2024-03-08..2024-03-08"),
        ("last Wednesday", "2024-03-06..2024-03-06"),
        ("next Friday", "2024-03-15..2024-03-15"),
        ("last weekend", "2024-03-09..2024-03-10"),
        ("next month", "2024-04-01..2024-04-30"),
        ("two weeks ago", "2024-02-26..2024-03-03"),
        ("in 3 days", "2024-03-16..2024-03-16"),
        ("you may march on, it may fall", ""),
        ("port 2024, version 2024.13.45", ""),
    ],
)
def test_dates(text, expected):
    assert spans(text) == expected


@pytest.mark.parametrize("today", [date.min, date.max])
def test_dates_at_the_ends_of_the_calendar(today):
    text = "last winter, next winter, 99 years ago, in 99 years, yesterday, tomorrow, next week"
    found, _ = find_dates(text, today, [today.year])
    assert all(start < end for start, end in found)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text("ab .\n语。🙂", max_size=9), st.integers(1, 150)), max_size=6))
def test_passages_are_bounded_and_leave_nothing_out(pieces):
    text = "".join(piece * times for piece, times in pieces)
    found = split_passages(text)
    covered = {position for start, end in found for position in range(start, end)}
    assert all(position in covered or text[position].isspace() for position in range(len(text)))
    assert all(len(text[start:end].encode()) <= WHOLE_TEXT_BYTES for start, end in found)


DATE_WORDS = (
    "last next this in of on winter march feb friday week years ago few 0 00 31 99 2024 - / ٣ ²"
)


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(DATE_WORDS.split()) | st.text(max_size=4), max_size=12),
    st.sampled_from([" ", ""]),
    st.sampled_from([date.min, date.max]) | st.dates(),
)
def test_any_text_on_any_day_can_be_indexed_and_asked(pieces, gap, day):
    text, analyzer = gap.join(pieces), Analyzer()
    analyzed = analyze_passage(analyzer, text, (0, len(text)), day)
    assert all(0 <= stat <= 255 for stat in analyzed.text_stats)
    assert all(
        start < end for start, end in analyzed.dates + parse_query(text, analyzer, [], day).days
    )
