"""Listening, and running the application beside the main thread, which stays free to hear Ctrl-C."""

import errno
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from indexer.errors import PrintroomError

if TYPE_CHECKING:
    from printroom.web.state import State

DEFAULT_PORT = 8765
PORTS_TRIED = 50
MAX_HEAD_LENGTH = 2**22  # bytes of address and headers: room for the most filters that a query may have
TIMEOUT_SECONDS = 1  # seconds that a request or a job is given to end


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, the first free one from the default up. From now on, browsers wait instead of failing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for tried in range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((host, tried), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise PrintroomError(f"Cannot listen on {host}: {error.strerror}. Check --host and --port.") from error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else small answers wait 40 ms
            return listener
    raise PrintroomError(f"Port {tried} is in use. Choose another with --port.")


@contextmanager
def running(state: State, listener: socket.socket) -> Iterator[threading.Thread]:
    import uvicorn

    from printroom.web.app import app_of

    config = uvicorn.Config(
        app_of(state),
        log_level="error",
        access_log=False,  # it would hold the token
        proxy_headers=False,  # the guard reads them, once it has seen who sent them
        lifespan="off",
        ws="none",
        http="h11",
        h11_max_incomplete_event_size=MAX_HEAD_LENGTH,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    threading.Thread(target=_warm, args=(state,), daemon=True).start()
    try:
        yield thread
    finally:
        server.should_exit = True
        state.background.stop(TIMEOUT_SECONDS)
        thread.join(TIMEOUT_SECONDS)


def _warm(state: State) -> None:
    """Loads the text network before anyone types, or as soon as the first run has use for it."""
    with suppress(PrintroomError):  # a real search will tell it
        while "subject" not in state.shown.overview()["spaces"] and state.background.state()["indexing"]:
            time.sleep(TIMEOUT_SECONDS)
        state.shown.search("print", limit=1, facets=())
