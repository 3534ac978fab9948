"""Finding things on the dashboard, and standing between it and its server."""

import asyncio

from playwright.async_api import expect


def items(page, name):
    return page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def status(page, name):
    """The status called "Connection", or "Last action"."""
    return page.get_by_role("status", name=name)


async def switch_to(page, view):
    await page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()


async def confirm(page, verb):
    await button(page.get_by_role("dialog"), verb).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)


def said(text, day, session="talk"):
    return {"text": text, "speaker": "Ana", "session": session, "occurredAt": day}


class Network:
    """Spoils the page's GraphQL requests that hold some text, until `restore`."""

    def __init__(self):
        self._text = self._fault = None
        self._restored = asyncio.Event()

    def hold(self, text):
        self._text, self._fault = text, "hold"
        self._restored.clear()

    def fail(self, text):
        self._text, self._fault = text, "fail"

    def lose_answers(self, text):
        """The server carries them out."""
        self._text, self._fault = text, "lose"

    def restore(self):
        self._fault = None
        self._restored.set()

    async def carry(self, route):
        fault = self._fault and self._text in (route.request.post_data or "") and self._fault
        if fault == "hold":
            await self._restored.wait()
        if fault == "lose":
            await route.fetch()
        await (route.abort() if fault in ("fail", "lose") else route.continue_())
