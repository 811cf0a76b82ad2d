"""Cached functions, and their calls as objects that can be looked up or sent to a worker."""

import contextlib
import copy
import functools
import inspect
import math
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from xwins.core.cache import storage
from xwins.core.cache.keys import compute_code_version, compute_digest, is_private
from xwins.core.cache.memory import MemoryCache, estimate_size
from xwins.core.errors import Error, Unavailable

MEMORY_LIMIT_BYTES = 16_000_000  # In each process.
DISK_LIMIT_BYTES = 1_000_000_000


class Entry[T](NamedTuple):
    """A call's return value or exception, and its expiry time in seconds since the epoch."""

    outcome: T | Exception
    expiry_time: float = math.inf
    size_bytes: int = 0  # Estimated once, where the call ran. 0 if it was not cached.

    @property
    def is_expired(self) -> bool:
        return self.expiry_time <= time.time()


memory_cache = MemoryCache(MEMORY_LIMIT_BYTES)
# Results that the scheduler sent with the current job, because they are not on disk.
provided_entries = ContextVar[Mapping[str, Entry[Any]]]("provided_entries", default=frozendict())
_expiry_times = ContextVar[list[float]]("expiry_times")  # Of the innermost running computation.
_thread_locks = weakref.WeakValueDictionary[str, Any]()
_thread_locks_guard = threading.Lock()


class Call[T]:
    """A cached function with its arguments."""

    lane = None  # Unlike an `IOTask`, it runs in a worker process.

    def __init__(self, function: CachedFunction[..., T], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments
        self.name = function.name
        self.key = self._compute_key()
        self._on_disk = function.on_disk and not is_private(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Call, (self.function, self.arguments)  # The key follows the receiver's data.

    def result(self) -> T:
        """Return the value, computing it on a cache miss."""
        return unwrap_outcome(self.get_outcome())

    def get_outcome(self) -> T | Exception:
        """Like `result`, but return an exception of the function that was cached."""
        return _propagate_expiry(self.evaluate())

    def lookup(self) -> T | Exception:
        """Return the cached value or exception. Raise `KeyError` on a miss."""
        return _propagate_expiry(self.load())

    def load(self) -> Entry[T]:
        """Return the unexpired entry from memory or disk. Raise `KeyError` on a miss."""
        if entry := provided_entries.get().get(self.key):
            return entry
        with contextlib.suppress(KeyError):
            if not (entry := memory_cache.get(self.key)).is_expired:
                return entry
        if not self._on_disk or (contents := storage.read_entry(self._file_name)) is None:
            raise KeyError(self.key)
        try:
            entry = pickle.loads(contents)
        except Exception as error:  # After a library upgrade, this can be of nearly any type.
            raise KeyError(self.key) from error
        if entry.is_expired:
            raise KeyError(self.key)
        memory_cache.put(self.key, entry, entry.size_bytes)
        return entry

    def evaluate(self) -> Entry[T]:
        """Load the entry, or compute it once among all threads and processes that share it."""
        with contextlib.suppress(KeyError):
            return self.load()
        with _thread_locks_guard:
            thread_lock = _thread_locks.setdefault(self.key, threading.RLock())
        with (
            thread_lock,
            storage.acquire_temporary_lock(self.key) if self._on_disk else contextlib.nullcontext(),
        ):
            with contextlib.suppress(KeyError):
                return self.load()
            return self._compute_entry()

    @property
    def is_saved(self) -> bool:
        """Whether another process can find an entry for this call on disk."""
        return self._on_disk and storage.get_write_time(self._file_name) is not None

    def _compute_entry(self) -> Entry[T]:
        outcome: T | Exception
        with _expiry_times.set([math.inf]):
            try:
                outcome = self.function.uncached(*self.arguments)
            except Unavailable as error:
                outcome = copy.copy(error)  # Drops the traceback, which references the data.
            # If the data changed during the computation, the key no longer describes the result.
            if self._compute_key() != self.key:
                skip_caching()
            entry = Entry(outcome, min(_expiry_times.get()))
        if not entry.is_expired:
            entry = entry._replace(size_bytes=estimate_size(entry))
            memory_cache.put(self.key, entry, entry.size_bytes)
            if self._on_disk:
                contents = pickle.dumps(entry, pickle.HIGHEST_PROTOCOL)
                storage.try_write_entry(self._file_name, contents)
                storage.trim_directory("results", DISK_LIMIT_BYTES, len(contents))
        return entry

    def _compute_key(self) -> str:
        return compute_digest(self.name, *_iterate_key_parts(self.arguments))

    @property
    def _file_name(self) -> str:
        return f"results/{compute_digest(compute_code_version(), self.key)}.pickle"


class CachedFunction[**P, T]:
    """A function whose return values and `Unavailable` exceptions are cached.

    Arguments must be objects with a `fingerprint` (seasons, datasets, models), small values with a
    complete `repr`, or tuples of those. Keyword-only parameters are not supported.
    """

    def __init__(self, function: Callable[P, T], on_disk: bool) -> None:
        functools.update_wrapper(self, function)
        self.uncached: Callable[..., T] = function
        self.on_disk = on_disk
        self.name = f"{function.__module__}.{function.__qualname__}"

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.deferred(*args, **kwargs).result()

    def __reduce__(self) -> str:
        return self.uncached.__qualname__  # Pickled by name, like a plain function.

    def deferred(self, *args: P.args, **kwargs: P.kwargs) -> Call[T]:
        """Bind the arguments without running the function."""
        if not kwargs and len(args) == len(self._signature.parameters):
            return Call(self, args)
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return Call(self, bound.args)

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.uncached)  # On demand, since it resolves lazy imports.


def cached[**P, T](function: Callable[P, T]) -> CachedFunction[P, T]:
    """Cache the results of `function` in memory."""
    return CachedFunction(function, on_disk=False)


def cached_on_disk[**P, T](function: Callable[P, T]) -> CachedFunction[P, T]:
    """Cache the results of `function` in memory and, unless they are private, on disk."""
    return CachedFunction(function, on_disk=True)


def set_expiry(epoch_seconds: float) -> None:
    """Make the result being computed, and each that uses it, expire by `epoch_seconds`."""
    _expiry_times.get([]).append(epoch_seconds)


def skip_caching() -> None:
    """Keep the result being computed, and each that uses it, out of the cache."""
    set_expiry(0)


def unwrap_outcome[T](outcome: T | Exception) -> T:
    """Return `outcome`, or raise it if it is an exception."""
    if isinstance(outcome, Exception):
        raise copy.copy(outcome) if isinstance(outcome, Error) else outcome
    return outcome


def _propagate_expiry[T](entry: Entry[T]) -> T | Exception:
    if entry.expiry_time < math.inf:
        set_expiry(entry.expiry_time)
    return entry.outcome


def _iterate_key_parts(value: object) -> Iterator[object]:
    if isinstance(value, tuple | list):
        yield f"{len(value)} items"
        for item in value:
            yield from _iterate_key_parts(item)
    else:
        yield getattr(value, "fingerprint", value)
