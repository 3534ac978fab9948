"""The connection from `reverie mcp` to its server."""

import psutil

from tests.server.mcp.editor import in_folder
from tests.support.checks import refused


def connections_to(server):
    sockets = psutil.Process().net_connections()
    return {each.laddr for each in sockets if each.raddr and each.raddr.port == server.port}


async def test_calls_share_one_connection_that_closes_at_the_end(
    server, scope, tmp_path, monkeypatch
):
    monkeypatch.setattr("server.remote.client.KEEP_ALIVE_SECONDS", 60)
    others = connections_to(server)
    async with in_folder(tmp_path, server.url, scope=scope) as editor:
        await editor("stats")
        [connection] = connections_to(server) - others
        await editor("list")
        assert connections_to(server) - others == {connection}
    assert connection not in connections_to(server)


async def test_calls_go_on_after_the_server_restarts(start_server, scope, tmp_path):
    server = start_server()
    async with in_folder(tmp_path, server.url, scope=scope) as editor:
        await editor("stats")
        server.kill()
        with refused("UNAVAILABLE", "Start `reverie serve`"):
            await editor("stats")
        server.start()
        assert (await editor("stats"))["scope"] == scope
