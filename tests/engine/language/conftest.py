import pytest

from engine.language.extraction import RuleExtractor, Utterance


@pytest.fixture
def extract():
    async def one(text, speaker=None, known=()):
        [extraction] = await RuleExtractor().extract([Utterance(text, speaker)], known)
        return extraction

    return one


@pytest.fixture
def names(extract):
    async def of(text, speaker=None, known=()):
        return [mention.name for mention in (await extract(text, speaker, known)).mentions]

    return of
