"""The extractor that needs no LLM. It joins the names in a text with what its parse states."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from engine.core.limits import MAX_STATEMENTS
from engine.core.threads import pausable, run_on_text
from engine.language.authors import Author
from engine.language.extraction.batch_names import TextNames, batch_names
from engine.language.extraction.interface import (
    USER,
    Ending,
    Extraction,
    KnownName,
    Mention,
    Naming,
    Statement,
    Utterance,
)
from engine.language.extraction.mention_list import MentionList
from engine.language.extraction.statements.candidates import (
    MAX_CHAT_SENTENCES,
    Candidate,
    candidates,
)
from engine.language.extraction.statements.instructions import instructions
from engine.language.extraction.statements.naming import own_name
from engine.language.extraction.statements.reading import read
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.splitting import plain_sentences
from engine.language.names import name_key
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.models.parser import Parser

LOADING_SECONDS = 30


class RuleExtractor:
    """Extracts by rules over a dependency parse, once the parser has loaded."""

    def __init__(self, parser: ModelLoader[Parser]) -> None:
        self._parser = parser

    async def ready(self) -> bool:
        return await self._parser.wait(LOADING_SECONDS) is not None

    async def extract(
        self, utterances: Sequence[Utterance], known: Sequence[KnownName]
    ) -> list[Extraction]:
        if (parser := await self._parser.wait(LOADING_SECONDS)) is None:
            raise ModelFailure("the parser is unavailable")
        characters = sum(len(each.text) for each in utterances)
        return await run_on_text(partial(extract, parser, utterances, known), characters)


@dataclass
class _Text:
    names: TextNames
    myself: Mention | None = None
    """Whom "I" stands for."""
    candidates: list[Candidate] = field(default_factory=list)
    namings: list[Naming] = field(default_factory=list)
    instructions: list[Statement | Ending] = field(default_factory=list)


def extract(
    parser: Parser, utterances: Sequence[Utterance], known: Sequence[KnownName] = ()
) -> list[Extraction]:
    """As `RuleExtractor.extract`, but it blocks."""
    texts = list(map(_prepare, pausable(utterances), batch_names(utterances, known)))
    own_names = {name_key(each.name): each.subject for text in texts for each in text.namings}
    for speaker in filter(None, (text.names.speaker for text in texts)):
        own_names.pop(name_key(speaker.name), None)
    docs = iter(parser.parse([each.text for text in texts for each in text.candidates]))
    extractions = []
    for utterance, text in zip(pausable(utterances), texts, strict=True):
        # Except to give their name, people do not speak of themselves by it.
        is_own = text.namings or text.myself is None or utterance.is_fact
        people = {key: each for key, each in own_names.items() if is_own or each != text.myself}
        names = {
            written: people.get(name_key(mention.name), mention)
            for written, mention in text.names.written.items()
        }
        sentences = [ParsedSentence(each, next(docs), names) for each in text.candidates]
        found = [*read(sentences, text.myself), *text.instructions]
        extractions.append(_extraction(text, list(names.values()), found))
    return extractions


def _prepare(utterance: Utterance, names: TextNames) -> _Text:
    text = _Text(names)
    if utterance.author is Author.ASSISTANT:
        return text
    is_users = utterance.author is Author.USER or utterance.is_fact
    myself = text.myself = names.speaker or (USER if is_users else None)
    sentences = plain_sentences(names.own_words)
    text.candidates += candidates(sentences, has_self=bool(myself), is_fact=utterance.is_fact)
    for sentence in sentences if myself else ():
        name = own_name(sentence, is_fact=utterance.is_fact)
        if myself and name and not text.namings and name_key(name) != name_key(myself.name):
            text.namings.append(Naming(myself, name))
        if myself and is_users:
            text.instructions += instructions(
                sentence,
                myself,
                is_fact=utterance.is_fact,
                is_chat=len(sentences) <= MAX_CHAT_SENTENCES,
            )
    return text


def _extraction(text: _Text, names: list[Mention], found: list[Statement | Ending]) -> Extraction:
    listed = MentionList()
    for mention in (text.names.speaker, *names):
        if mention and not mention.is_user:
            listed.add(mention)
    namings = [naming for naming in text.namings if listed.add(naming.subject)]
    stated = dict.fromkeys(each for each in found if isinstance(each, Statement))
    statements = [
        each
        for each in list(stated)[:MAX_STATEMENTS]
        if name_key(each.subject.name) != name_key(each.object.name)
        and listed.add(each.subject, each.object)
    ]
    # An ending that was said comes before one that only follows, and keeps its quote.
    ending = sorted((each for each in found if isinstance(each, Ending)), key=lambda e: not e.quote)
    endings = [
        each for each in list(dict.fromkeys(ending))[:MAX_STATEMENTS] if listed.add(each.subject)
    ]

    def own(mention: Mention) -> Mention:
        return listed.get(mention) or mention

    return Extraction(
        listed.mentions,
        [
            *dict.fromkeys(
                replace(s, subject=own(s.subject), object=own(s.object)) for s in statements
            )
        ],
        [
            replace(e, subject=own(e.subject), object=e.object and listed.get(e.object))
            for e in endings
        ],
        namings,
    )
