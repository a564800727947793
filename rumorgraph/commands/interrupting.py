"""Makes Ctrl-C stop a query. DuckDB would otherwise keep Python from seeing it until the end."""

import gc
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_PATIENCE = 1  # seconds; a short query may end, so that collecting can save what is in flight


@contextmanager
def interruptible() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, signalled = socket.socketpair()
    signalled.setblocking(False)
    threading.Thread(target=_watch, args=[heard], daemon=True).start()
    earlier = signal.set_wakeup_fd(signalled.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        signalled.close()


def _watch(heard: socket.socket) -> None:
    """Python writes each signal's number to the socket at once. It closes when the command ends."""
    with heard:
        while (number := heard.recv(1)) and number[0] != signal.SIGINT:
            pass
        heard.setblocking(False)
        while number:
            stuck = _is_stuck()
            with suppress(BlockingIOError):
                number = heard.recv(1)
            if number and stuck:
                _interrupt_queries()


def _is_stuck() -> bool:
    """Whether the main thread stays in one call."""
    main = threading.main_thread().ident or 0
    frame = sys._current_frames().get(main)
    place = frame and frame.f_lasti
    time.sleep(_PATIENCE)
    return sys._current_frames().get(main) is frame and place == (frame and frame.f_lasti)


def _interrupt_queries() -> None:
    import duckdb

    for each in gc.get_objects():
        if type(each) is duckdb.DuckDBPyConnection:
            with suppress(duckdb.Error):  # it has been closed
                each.interrupt()
