"""Models behind HTTP."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

import httpx

from engine.models.errors import ModelFailure

URGENT_SECONDS = 10
BACKGROUND_SECONDS = 60


class Endpoint:
    """Posts JSON to a model's API, for embedders, rerankers and the LLM alike."""

    def __init__(self, url: str, path: str, api_key: str | None) -> None:
        """`url` is the API's base, or the whole address that ends in `path`."""
        given = httpx.URL(url)
        self._url = given.copy_with(path=given.path.rstrip("/").removesuffix(path) + path)
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.AsyncClient(headers=headers, timeout=None)

    async def post(self, body: dict[str, Any], seconds: float) -> Any:
        """No error repeats the answer's body, which may quote the texts or the key."""
        try:
            async with asyncio.timeout(seconds):
                response = await self._client.post(self._url, json=body)
        except TimeoutError:
            raise ModelFailure(f"the endpoint did not answer in {seconds} s") from None
        except httpx.HTTPError as error:
            raise ModelFailure(f"the endpoint is out of reach ({type(error).__name__})") from None
        if not response.is_success:
            status = response.status_code
            phrase = httpx.codes.get_reason_phrase(status)
            raise ModelFailure(f"the endpoint answered {status} {phrase}")
        try:
            return await asyncio.to_thread(response.json)
        except ValueError:
            raise ModelFailure("the endpoint's answer is not JSON") from None

    async def close(self) -> None:
        await self._client.aclose()


def check_endpoint(name: str, url: str | None, key: str | None) -> None:
    """Neither value is quoted back, since both can hold a secret."""
    if key and not url:
        raise ValueError(f"{name}-api-key needs {name}-url")
    if key and not (key.isascii() and key.isprintable() and key == key.strip()):
        raise ValueError(f"{name}-api-key must be ASCII, with no line break or outer space")
    try:
        parts = urlsplit(url) if url else None
        usable = not parts or (parts.scheme in ("http", "https") and parts.hostname)
        usable = usable and (not parts or parts.port != 0)
    except ValueError:
        usable = False
    if not usable:
        raise ValueError(f"{name}-url must look like https://host[:port]/path")
