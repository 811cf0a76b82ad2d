"""A thread-safe LRU cache with a limit in bytes."""

import functools
import gc
import math
import sys
import threading
import time
from typing import Any, NamedTuple

import cachetools

from xwins.core.cache.keys import is_private

PRIVATE_TTL_SECONDS = 1800
_ENTRY_OVERHEAD_BYTES = 500
_COLUMN_OVERHEAD_BYTES = 500


class _Item(NamedTuple):
    value: Any
    size_bytes: int


class MemoryCache:
    """Holds at most `limit_bytes`. An entry with a private key expires after 30 minutes."""

    def __init__(self, limit_bytes: int) -> None:
        self._lock = threading.Lock()
        self._entries: cachetools.TLRUCache[str, _Item] = cachetools.TLRUCache(
            limit_bytes,
            lambda key, _, now: now + PRIVATE_TTL_SECONDS if is_private(key) else math.inf,
            time.monotonic,
            getsizeof=lambda item: item.size_bytes,
        )

    def get(self, key: str) -> Any:
        """Return the value stored under `key`, or raise `KeyError`."""
        with self._lock:
            return self._entries[key].value

    def put(self, key: str, value: Any, size_bytes: int | None = None) -> None:
        """Store `value`, unless it exceeds the limit. By default, its size is estimated."""
        item = _Item(value, size_bytes or estimate_size(value))
        with self._lock:
            if item.size_bytes <= self._entries.maxsize:
                self._entries[key] = item

    def discard_scope(self, scope: str) -> None:
        """Remove every entry of the private `scope`."""
        with self._lock:
            for key in [key for key in self._entries if scope and key.endswith(scope)]:
                self._entries.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


def estimate_size(value: object) -> int:
    """Return the approximate memory, in bytes, of `value` and the objects that it references."""
    size_bytes, visited = _ENTRY_OVERHEAD_BYTES, {}
    stack: list[Any] = [value]
    while stack:
        if id(item := stack.pop()) in visited:
            continue
        visited[id(item)] = item
        item_type: type = type(item)
        match _classify_type(item_type):
            case "ndarray":
                size_bytes += sys.getsizeof(item)  # A view's data is counted with its base.
                stack += [item.base, *(item.flat if item.dtype == object else ())]
            case "column":
                size_bytes += item.nbytes + _COLUMN_OVERHEAD_BYTES
            case "table":  # Its `__sizeof__` is ten times slower than visiting its columns.
                stack += gc.get_referents(item)
            case "object":
                size_bytes += sys.getsizeof(item)
                stack += gc.get_referents(item)
    return size_bytes


@functools.cache
def _classify_type(cls: type) -> str:
    """Classify by name, since a command may never import NumPy or pandas."""
    names = {base.__name__ for base in cls.__mro__}
    is_code = "module" in names or any("__call__" in vars(base) for base in cls.__mro__)
    if is_code or (cls.__module__.startswith("xwins.") and "__reduce__" in vars(cls)):
        return "global"  # What is pickled by reference outlives the entry.
    if "ndarray" in names:
        return "ndarray"
    if names & {"Index", "ExtensionArray"}:
        return "column"
    return "table" if "NDFrame" in names else "object"
