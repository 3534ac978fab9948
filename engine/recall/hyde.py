import asyncio
import logging

from engine.core.errors import BadInput
from engine.models.chat import ONLY_DATA, Chat, Task, object_schema, paragraph_in
from engine.models.errors import ModelFailure
from engine.models.settings import LlmSettings

IMAGINING_SECONDS = 10
QUERY_LENGTH = 2000
logger = logging.getLogger(__name__)


IMAGINE = Task(
    "answer",
    f"""The input is a query to a memory of conversations and notes. Write one or two sentences, \
in its language, that a memory which answers it might hold. Invent plausible details.
{ONLY_DATA}
{{"answer": string}}""",
    object_schema(answer={"type": "string"}),
    max_tokens=512,
)


class Llm:
    def __init__(self, settings: LlmSettings) -> None:
        url, model = settings.llm_url, settings.llm_model
        self.chat = (
            Chat(url, model, settings.llm_api_key, settings.llm_timeout_seconds)
            if url and model
            else None
        )

    async def stop(self) -> None:
        if self.chat:
            await self.chat.close()

    async def imagine(self, query: str) -> str | None:
        """What a memory that answers the query might say. None if the model is slow or failing."""
        if self.chat is None:
            raise BadInput("hyde: needs an LLM, and the server was started without --llm-url")
        if self.chat.is_paused:
            return None
        try:
            async with asyncio.timeout(IMAGINING_SECONDS):
                answer = await self.chat.ask(IMAGINE, {"query": query[:QUERY_LENGTH]})
            return paragraph_in(answer, "answer")
        except (ModelFailure, TimeoutError) as failure:
            logger.warning("HyDE was left out: %s", str(failure) or "the LLM was too slow")
            return None
