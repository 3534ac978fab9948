"""Lets one test drive either client."""


class Awaiting:
    """An AsyncClient behind blocking calls."""

    def __init__(self, runner, client):
        self._run, self._client = runner.run, client
        self._watches = []

    def __getattr__(self, name):
        return lambda *args, **kwargs: self._run(getattr(self._client, name)(*args, **kwargs))

    def watch(self, **arguments):
        self._watches.append(changes := self._client.watch(**arguments))
        return iter(lambda: self._run(_next(changes)), None)

    def close(self):
        for changes in self._watches:
            self._run(_close(changes))
        self.aclose()


async def _next(changes):
    return await anext(changes)


async def _close(changes):
    await changes.aclose()
