import pytest

from engine.language.extraction import Utterance
from engine.language.extraction import extract as extract_batch
from engine.models.parser import load_parser


@pytest.fixture
def extract():
    async def one(text, speaker=None, known=()):
        [extraction] = extract_batch(load_parser(), [Utterance(text, speaker)], known)
        return extraction

    return one


@pytest.fixture
def names(extract):
    async def of(text, speaker=None, known=()):
        return [mention.name for mention in (await extract(text, speaker, known)).mentions]

    return of
