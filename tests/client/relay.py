"""Stands between a client and the server, and breaks their connections on cue."""

import select
import socket
import socketserver
import threading
import time
from contextlib import suppress


class Relay(socketserver.ThreadingTCPServer):
    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.target = ("127.0.0.1", port)
        self.requests = 0
        self.cuts = []
        """Words, in order: an answer is cut off where the first appears, and that one is spent."""
        self.on_cut = lambda: None
        self.delay = 0
        """Seconds for which each request is held back."""
        self.is_closing = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *exception):
        self.is_closing = True
        self.shutdown()
        self.server_close()

    def lose_answers(self, count=1):
        self.cuts += [b"HTTP/1.1"] * count


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with socket.create_connection(relay.target) as server, suppress(OSError):
            while not relay.is_closing:
                for source in select.select([client, server], [], [], 0.02)[0]:
                    if not (chunk := source.recv(2**20)):
                        return
                    if source is client:
                        if chunk.startswith(b"POST "):
                            relay.requests += 1
                            time.sleep(relay.delay)
                        server.sendall(chunk)
                    elif relay.cuts and relay.cuts[0] in chunk:
                        client.sendall(chunk.partition(relay.cuts.pop(0))[0])
                        relay.on_cut()
                        return
                    else:
                        client.sendall(chunk)
