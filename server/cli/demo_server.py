"""Serve from a temporary folder until standard input closes: python -m server.cli.demo_server PORT

The demo holds the other end of that pipe, so nothing is left behind however it ends.
"""

import os
import signal
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Thread

from server.cli.serve import serve_command


def _stop_when_input_closes() -> None:
    os.read(0, 1)
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGTERM)
    else:
        # Unlike raise_signal, this interrupts whatever the main thread is waiting for.
        os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), TemporaryDirectory(prefix="reverie-demo-") as folder:
        Thread(target=_stop_when_input_closes, daemon=True).start()
        serve_command(["--data-dir", folder, "--port", sys.argv[1]])
