"""A server whose answers keep arriving, a byte at a time, and never end."""

import queue
import socketserver
import threading
import time
from contextlib import contextmanager

ENDLESS_HEADER = b"HTTP/1.1 200 OK\r\nPadding: "
ENDLESS_BODY = b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n"
GIVE_UP_SECONDS = 30
"""So that a client that would wait for ever fails its test."""


@contextmanager
def dripping(start):
    """Yields its URL, and a queue that says how each answer ended."""
    ends, closing = queue.Queue(), threading.Event()

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            limit = time.monotonic() + GIVE_UP_SECONDS
            try:
                self.request.sendall(start)
                while time.monotonic() < limit:
                    if closing.wait(0.01):
                        return
                    self.request.sendall(b"x")
                ends.put("gave up")
            except OSError:
                ends.put("dropped")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Answer) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", ends
        finally:
            closing.set()
            server.shutdown()
