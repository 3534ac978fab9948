"""The life of a server process."""

import asyncio
import gc
import logging
import signal
import socket
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import uvicorn

from engine.assembly import Engine, EngineSettings, open_engine
from engine.background import Background
from engine.store.failures import UnusableDatabase
from server.api.gate import REVIEW_SECONDS, Gate, is_loopback
from server.api.streams import OpenStreams
from server.app import create_app
from server.core.errors import StartupError
from server.core.listener import bind, url_of
from server.core.logs import configure_logging
from server.core.settings import DatabaseSettings, ServerSettings
from server.embedded.database import data_folder, run_database
from server.embedded.folder import DataFolder

logger = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 5


@dataclass(frozen=True)
class Configuration:
    server: ServerSettings
    database: DatabaseSettings
    engine: EngineSettings
    admin_key: str | None = field(repr=False)


def run(configuration: Configuration) -> None:
    settings = configuration.server
    configure_logging(settings.log_format)
    _raise_file_limit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
    with (
        suppress(KeyboardInterrupt),
        bind(settings.host, settings.port) as listener,
        run_database(configuration.database) as uri,
        asyncio.Runner(loop_factory=loop_factory) as runner,
    ):
        try:
            runner.run(_serve(listener, uri, configuration))
        except UnusableDatabase as error:
            raise StartupError(str(error)) from None


async def _serve(listener: socket.socket, uri: str, configuration: Configuration) -> None:
    async with open_engine(uri, configuration.database.database, configuration.engine) as engine:
        streams, reviews = OpenStreams(), Background()
        gate = await _open_gate(engine, streams, listener, configuration)
        reviews.repeat("Reviewing keys", gate.review, REVIEW_SECONDS)
        config = uvicorn.Config(
            create_app(engine, gate, streams, configuration.server),
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws_max_size=engine.limits.max_body_bytes,
            # Compressing each delivery costs more than all else that it takes.
            ws_per_message_deflate=False,
            # A subscriber that has stopped reading answers no ping, and may yet read on.
            # TCP finds the dead ones, since checkpoints keep being written.
            ws_ping_timeout=None,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        try:
            await _Server(config, streams, url_of(listener), configuration).serve([listener])
        finally:
            await reviews.stop()


async def _open_gate(
    engine: Engine, streams: OpenStreams, listener: socket.socket, configuration: Configuration
) -> Gate:
    admin_key, settings = configuration.admin_key, configuration.server
    is_private = is_loopback(listener.getsockname()[0])
    if not (is_private or admin_key or await engine.keys.any_exist(usable=True)):
        raise StartupError(
            f"--host {settings.host} is reachable from other machines: make a key with "
            "`reverie keys create`, or set REVERIE_ADMIN_KEY to a long random string."
        )
    gate = Gate(engine.keys, streams, admin_key, settings.origins, may_open=is_private)
    engine.feed.listen(gate)
    await gate.review()
    return gate


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, streams: OpenStreams, url: str, configuration: Configuration
    ) -> None:
        super().__init__(config)
        self._streams = streams
        self._url = url
        self._configuration = configuration

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # What was loaded at start never becomes garbage, so collections need not walk it.
        gc.freeze()
        _publish(self._url, self._configuration.database)
        _announce(self._url, self._configuration)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _publish(None, self._configuration.database)
        for server in self.servers:
            server.close()
        await self._streams.close_all()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Generator[None]:
        """Uvicorn would raise the signal again on its way out, before MongoDB has been stopped."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield


def _publish(url: str | None, database: DatabaseSettings) -> None:
    """Commands that are given no URL look for it in the data folder."""
    if not database.mongo_uri:
        try:
            DataFolder(data_folder(database)).update_state(url=url)
        except OSError as error:
            logger.warning("Cannot write the server's URL in the data folder: %s", error.strerror)


def _announce(url: str, configuration: Configuration) -> None:
    if configuration.server.log_format == "json":
        logger.info("Reverie is ready at %s", url)
        return
    database = configuration.database
    data = f"the database {database.database!r}" if database.mongo_uri else data_folder(database)
    print(
        f"Reverie is ready at {url}\n"
        f"  Dashboard         {url}/\n"
        f"  API and GraphiQL  {url}/graphql\n"
        f"  Subscriptions     {url.replace('http', 'ws', 1)}/graphql\n"
        f"  MCP               {url}/mcp\n"
        f"  Data              {data}",
        flush=True,
    )


def _raise_file_limit() -> None:
    """Each subscriber is an open file, and the usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
