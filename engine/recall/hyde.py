"""HyDE: hypothetical document embeddings."""

import asyncio
import logging

from engine.core.errors import BadInput
from engine.models.chat import ONLY_DATA, Chat, Task, object_schema, paragraph_in
from engine.models.errors import ModelFailure

TIMEOUT_SECONDS = 10
QUERY_LENGTH = 2000
logger = logging.getLogger(__name__)


TASK = Task(
    "answer",
    f"""The input is a query to a memory of conversations and notes. Write one or two sentences, \
in its language, that a memory which answers it might hold. Invent plausible details.
{ONLY_DATA}
{{"answer": string}}""",
    object_schema(answer={"type": "string"}),
    max_tokens=512,
)


class Hyde:
    """Has the LLM write a hypothetical answer, whose embedding is added to the query's."""

    def __init__(self, chat: Chat | None) -> None:
        self._chat = chat

    async def answer(self, query: str) -> str | None:
        """None if the LLM is slow or failing."""
        if self._chat is None:
            raise BadInput("hyde: needs an LLM, and the server was started without --llm-url")
        if self._chat.is_paused:
            return None
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                answer = await self._chat.ask(TASK, {"query": query[:QUERY_LENGTH]})
            return paragraph_in(answer, "answer")
        except (ModelFailure, TimeoutError) as failure:
            logger.warning("HyDE was left out: %s", str(failure) or "the LLM was too slow")
            return None
