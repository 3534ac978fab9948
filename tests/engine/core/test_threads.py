"""How texts are grouped for the embedder and the parser."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.threads import batches_of


@pytest.mark.parametrize(
    ("texts", "batches"),
    [
        ([], []),
        (["ab", "cd", "e"], [["ab", "cd"], ["e"]]),
        (["too long", "a", "too long"], [["too long"], ["a"], ["too long"]]),
        (["", "abcd", ""], [["", "abcd", ""]]),
    ],
)
def test_a_batch_is_filled_to_the_limit_and_a_longer_text_is_alone(texts, batches):
    assert list(batches_of(texts, 4)) == batches


@given(st.lists(st.text(max_size=12)), st.integers(1, 20))
def test_batches_keep_every_text_in_order_and_are_as_full_as_the_limit_allows(texts, limit):
    batches = list(batches_of(iter(texts), limit))
    assert [text for batch in batches for text in batch] == texts
    for batch in batches:
        assert len(batch) == 1 or len("".join(batch)) <= limit
    for batch, following in pairwise(batches):
        assert len("".join(batch) + following[0]) > limit
