"""Process-wide settings for NumPy, Arrow and glibc. Only xwins's own processes apply them."""

import functools
import os
lazy import ctypes
lazy import platform

_LIBRARY_DEFAULTS = frozendict(
    OPENBLAS_NUM_THREADS="1",  # The matrices here are small, so more threads only add contention.
    ARROW_DEFAULT_MEMORY_POOL="system",  # Arrow's own allocator retains freed memory.
    NUMPY_MADVISE_HUGEPAGE="0",  # A huge page stays in memory while any of it is in use.
)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From glibc's malloc.h.
_MALLOC_OPTIONS = frozendict(
    {_M_ARENA_MAX: 1, _M_MMAP_THRESHOLD: 3_000_000, _M_TRIM_THRESHOLD: 16_000_000}
)


def get_library_variables() -> dict[str, str]:
    """Return the libraries' environment variables: the user's values, else our defaults."""
    return {name: os.environ.get(name, value) for name, value in _LIBRARY_DEFAULTS.items()}


def configure_libraries() -> None:
    """Set the libraries' environment variables. Call this before NumPy is imported."""
    os.environ.update(get_library_variables())


def configure_allocator() -> None:
    """Make glibc use one arena and release large freed arrays, for a long-lived process."""
    if libc := _load_glibc():
        for parameter, value in _MALLOC_OPTIONS.items():
            libc.mallopt(parameter, value)


def release_free_memory() -> None:
    """Return freed memory from the middle of glibc's heap to the system."""
    if libc := _load_glibc():
        libc.malloc_trim(0)


@functools.cache
def _load_glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
