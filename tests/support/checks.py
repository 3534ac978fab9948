import time
from contextlib import contextmanager

import pytest

from tests.support.client import ApiError


def eventually(condition, seconds=30):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.03)
    return value


def unless_unavailable(call, *arguments):
    """The call's result, or None while MongoDB is still starting."""
    try:
        return call(*arguments)
    except ApiError as error:
        if error.code != "UNAVAILABLE":
            raise
        return None


@contextmanager
def refused(code, *words):
    """The block fails with this code, and a message that has each of the words."""
    with pytest.raises(ApiError) as caught:
        yield
    assert caught.value.code == code, caught.value.message
    for word in words:
        assert word in caught.value.message


def collections_holding(database, word):
    """The collections in which any document has this word, in any case."""
    return sorted(
        name
        for name in database.list_collection_names()
        if any(word.lower() in repr(document).lower() for document in database[name].find())
    )
