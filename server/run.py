"""The life of a server process."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress

import uvicorn

from engine.assembly import EngineSettings, open_engine
from engine.store.failures import UnusableDatabase
from server.api.gate import Gate, is_loopback
from server.api.streams import OpenStreams
from server.app import create_app
from server.database import data_folder, run_database
from server.errors import StartupError
from server.listener import bind, url_of
from server.logs import configure_logging
from server.settings import DatabaseSettings, ServerSettings

SHUTDOWN_SECONDS = 5


def run(
    server: ServerSettings,
    database: DatabaseSettings,
    engine: EngineSettings,
    admin_key: str | None,
) -> None:
    configure_logging()
    _raise_file_limit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with bind(server.host, server.port) as listener:
        if admin_key is None and not is_loopback(listener.getsockname()[0]):
            raise StartupError(
                f"--host {server.host} is reachable from other machines: set REVERIE_ADMIN_KEY "
                "to a long random string, which clients then send as a bearer token."
            )
        with suppress(KeyboardInterrupt), run_database(database) as uri:
            loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
            with asyncio.Runner(loop_factory=loop_factory) as runner:
                runner.run(_serve(listener, uri, database, engine, admin_key))


async def _serve(
    listener: socket.socket,
    uri: str,
    database: DatabaseSettings,
    settings: EngineSettings,
    admin_key: str | None,
) -> None:
    try:
        async with open_engine(uri, database.database, settings) as engine:
            streams = OpenStreams()
            config = uvicorn.Config(
                create_app(engine, Gate(admin_key), streams),
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                server_header=False,
                ws_max_size=settings.limits.max_body_bytes,
                # Compressing each delivery costs more than all else that it takes.
                ws_per_message_deflate=False,
                # A subscriber that has stopped reading answers no ping, and may yet read on.
                # TCP finds the dead ones, since checkpoints keep being written.
                ws_ping_timeout=None,
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            )
            await _Server(config, streams, _banner(url_of(listener), database)).serve([listener])
    except UnusableDatabase as error:
        raise StartupError(str(error)) from None


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, streams: OpenStreams, banner: str) -> None:
        super().__init__(config)
        self._streams = streams
        self._banner = banner

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # What was loaded at start never becomes garbage, so collections need not walk it.
        gc.freeze()
        print(self._banner, flush=True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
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


def _banner(url: str, database: DatabaseSettings) -> str:
    data = f"the database {database.database!r}" if database.mongo_uri else data_folder(database)
    return (
        f"Reverie is ready at {url}\n"
        f"  API and GraphiQL  {url}/graphql\n"
        f"  Subscriptions     {url.replace('http', 'ws', 1)}/graphql\n"
        f"  Data              {data}"
    )


def _raise_file_limit() -> None:
    """Each subscriber is an open file, and the usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
