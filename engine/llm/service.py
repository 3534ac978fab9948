import asyncio
import logging

from engine.embedding import ModelFailure
from engine.errors import BadInput
from engine.llm import tasks
from engine.llm.answers import paragraph_in
from engine.llm.chat import Chat
from engine.llm.settings import LlmSettings

IMAGINING_SECONDS = 10
QUERY_LENGTH = 2000
logger = logging.getLogger(__name__)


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
                answer = await self.chat.ask(tasks.IMAGINE, {"query": query[:QUERY_LENGTH]})
            return paragraph_in(answer, "answer")
        except (ModelFailure, TimeoutError) as failure:
            logger.warning("HyDE was left out: %s", str(failure) or "the LLM was too slow")
            return None
