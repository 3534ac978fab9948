"""TCP relays on loopback, and partitions that make them hold traffic."""

import socket
import socketserver
import threading
import time
from contextlib import suppress

import psutil

from server.embedded.process import HOST
from tests.support.cluster import ReplicaSet


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a port."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target):
        super().__init__((HOST, 0), _Connection)
        self.target = target
        self.port = self.server_address[1]
        self.address = f"{HOST}:{self.port}"
        self.partition = None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Partition:
    """While it lasts, neither data nor a close crosses it, and no socket gets an error.

    What was held arrives when it heals, as TCP would send it again. `routes` gives, for each
    relay, the ids of the processes that are cut off from it, or None for all.
    """

    def __init__(self, routes):
        self.has_held = False
        self._routes = routes
        self._healed = threading.Event()
        self._listing = threading.Lock()
        self._crossing = set()

    def __enter__(self):
        self._list_connections()
        for relay in self._routes:
            relay.partition = self
        return self

    def __exit__(self, *exception):
        for relay in self._routes:
            relay.partition = None
        self._healed.set()

    def hold(self, connection):
        if self._is_crossed_by(connection):
            self.has_held = True
            self._healed.wait()

    def _is_crossed_by(self, connection):
        if self._routes[connection.server] is None:
            return True
        with self._listing:
            if connection.opened_at >= self._listed_at:
                self._list_connections()
            return (connection.client_address[1], connection.server.port) in self._crossing

    def _list_connections(self):
        """All callers have one address, so the system is asked whose each port is."""
        self._listed_at = time.monotonic()
        for pid in {pid for pids in self._routes.values() for pid in pids or ()}:
            ports = {relay.port for relay, pids in self._routes.items() if pid in (pids or ())}
            for each in psutil.Process(pid).net_connections("tcp4"):
                if each.raddr and each.raddr.port in ports:
                    self._crossing.add((each.laddr.port, each.raddr.port))


class RelayedReplicaSet(ReplicaSet):
    """Three members that drivers, and the members themselves, know only by their relays."""

    def __init__(self, folder):
        self.relays = {}
        # A secondary would wait 5 more seconds on a silent primary before it follows the next.
        options = ["--oplogSize=500", "--setParameter=oplogNetworkTimeoutBufferSeconds=1"]
        super().__init__(folder, 3, options)

    def announce(self, node):
        self.relays[node] = Relay(node.port)
        return self.relays[node].address

    def without_peers(self, node):
        """A partition between a member and the other two. Clients still reach all three."""
        peers = [each for each in self.nodes if each is not node]
        routes = {self.relays[peer]: [node.process.pid] for peer in peers}
        return Partition(routes | {self.relays[node]: [peer.process.pid for peer in peers]})

    def without_client(self, pid):
        """A partition between a process and all members."""
        return Partition({relay: [pid] for relay in self.relays.values()})

    def close(self):
        super().close()
        for relay in self.relays.values():
            relay.close()


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.opened_at = time.monotonic()
        self._wait_for_the_network()
        with suppress(OSError), socket.create_connection((HOST, self.server.target)) as target:
            for end in (self.request, target):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=self._copy, args=[target, self.request], daemon=True)
            answers.start()
            self._copy(self.request, target)
            answers.join()

    def _copy(self, source, destination):
        with suppress(OSError):
            while chunk := source.recv(2**16):
                self._wait_for_the_network()
                destination.sendall(chunk)
        self._wait_for_the_network()
        with suppress(OSError):
            destination.shutdown(socket.SHUT_RDWR)

    def _wait_for_the_network(self):
        if partition := self.server.partition:
            partition.hold(self)
