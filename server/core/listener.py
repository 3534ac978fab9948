"""The listening socket. It is bound first, so that a taken port is reported before other work."""

import errno
import socket

from server.core.errors import StartupError


def bind(host: str, port: int) -> socket.socket:
    try:
        # IPv4 first, since that is what "localhost" most often means to a client.
        family, kind, protocol, _, address = min(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        )
    except (OSError, UnicodeError):
        raise StartupError(f"--host {host!r} is not an address or a known name.") from None
    listener = socket.socket(family, kind, protocol)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(address)
    except OSError as error:
        listener.close()
        flag = "--host" if error.errno == errno.EADDRNOTAVAIL else "--port"
        raise StartupError(
            f"Cannot listen on {host}:{port} ({error.strerror}): choose another {flag}."
        ) from None
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
