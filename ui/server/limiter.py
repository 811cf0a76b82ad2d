"""The one load limit: a server whose sessions are queueing gives newcomers the static page."""

import contextlib
import threading
from collections.abc import Iterator

MAX_ACTIVE_RERUNS = 24  # About a second of queued work on two cores.

# Sessions that draw at once only compete for the interpreter, with each other and the event loop.
draw_lock = threading.Lock()
_active_threads: set[int] = set()


@contextlib.contextmanager
def track_rerun() -> Iterator[None]:
    """Count the calling thread as a session that is waiting for its page or drawing it."""
    _active_threads.add(threading.get_ident())
    try:
        yield
    finally:
        _active_threads.discard(threading.get_ident())


def is_overloaded() -> bool:
    return len(_active_threads) >= MAX_ACTIVE_RERUNS
