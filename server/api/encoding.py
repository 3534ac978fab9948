"""Encodes answers as JSON: once for those that are shared, and in pieces for large ones."""

import asyncio
import json
from collections.abc import AsyncIterator, Container, Iterator
from typing import Any

from server.api.answer_size import AnswerSize

LARGE_BYTES = 2 * 2**20
CHUNK_BYTES = 256 * 2**10
CHUNK_PIECES = 5000

encode = json.JSONEncoder(separators=(",", ":")).encode


class EncodedData(dict[str, Any]):
    """A result's data with its JSON, so that it is encoded once however often it is sent."""

    __slots__ = ("json",)

    def __init__(self, data: dict[str, Any], text: str) -> None:
        super().__init__(data)
        self.json = text


class LargeData(dict[str, Any]):
    """A result's data that would hold the event loop too long if it were encoded at once."""

    __slots__ = ("_long_values",)

    def __init__(self, data: dict[str, Any], size: AnswerSize) -> None:
        super().__init__(data)
        self._long_values = size.long

    async def chunks(self, response: object) -> AsyncIterator[str]:
        """The JSON of a response that holds this data, with a pause after each chunk."""
        pieces, size = [], 0
        for piece in _pieces(response, self._long_values):
            pieces.append(piece)
            size += len(piece)
            if size >= CHUNK_BYTES or len(pieces) >= CHUNK_PIECES:
                yield "".join(pieces)
                pieces, size = [], 0
                await asyncio.sleep(0)
        yield "".join(pieces)

    async def encoded(self) -> EncodedData:
        return EncodedData(self, "".join([chunk async for chunk in self.chunks(self)]))


def encode_message(message: Any) -> str:
    """A result, or a socket's message. It reuses the JSON of a result that subscribers share."""
    payload = message.get("payload", message)
    shared = payload.get("data") if type(payload) is dict and len(payload) == 1 else None
    if type(shared) is not EncodedData:
        return encode(message)
    result = f'{{"data":{shared.json}}}'
    if payload is message:
        return result
    return f'{{"id":{encode(message["id"])},"type":"next","payload":{result}}}'


def is_large(size: AnswerSize) -> bool:
    return size.total > LARGE_BYTES


def _pieces(value: Any, long_values: Container[int]) -> Iterator[str]:
    """A long JSON scalar stays whole, since walking it here would be many times slower."""
    if not isinstance(value, dict | list) or not value or id(value) in long_values:
        yield encode(value)
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield "," if position else "["
            yield from _pieces(item, long_values)
        yield "]"
    elif not any(isinstance(v, dict | list) or id(v) in long_values for v in value.values()):
        yield encode(value)
    else:
        for position, (key, item) in enumerate(value.items()):
            yield f"{',' if position else '{'}{encode(key)}:"
            yield from _pieces(item, long_values)
        yield "}"
