"""An optional LLM: it observes messages, reflects on what it observed, and imagines answers."""

from engine.llm.observer import Observer
from engine.llm.reflector import Reflector
from engine.llm.service import Llm
from engine.llm.settings import LlmSettings

__all__ = ["Llm", "LlmSettings", "Observer", "Reflector"]
