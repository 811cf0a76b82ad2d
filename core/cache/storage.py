"""Files in the cache directory, written atomically and verified by checksum when read.

`write_entry` falls back to this process's memory, so a full or read-only disk only costs time.
"""

import contextlib
import gzip
import os
import threading
import time
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

lazy import filelock

from xwins.core.settings import get_settings

_SUFFIX = ".gz"  # For gzip's checksum only: compression would be too slow.
_PARTIAL_FILE_TTL_SECONDS = 3600
_LOCK_TIMEOUT_SECONDS = 120  # The lock's holder may have been suspended.


class _UnsavedEntry(NamedTuple):
    contents: bytes
    write_time: float


_unsaved: dict[Path, _UnsavedEntry] = {}
_added_bytes: dict[Path, int] = {}  # Bytes, written since each directory was last trimmed.
_thread_locks: dict[str, threading.Lock] = {}


def read_entry(name: str) -> bytes | None:
    """Return the entry `name` (a relative path), or None. A corrupt entry is removed."""
    if unsaved := _unsaved.get(_get_path(name)):
        return unsaved.contents
    try:
        return gzip.decompress(_get_path(name).read_bytes())
    except gzip.BadGzipFile, EOFError, zlib.error:
        remove_entry(name)
    except OSError:
        pass
    return None


def write_entry(name: str, contents: bytes) -> None:
    """Replace the entry `name` on disk, or in memory if the write fails."""
    if try_write_entry(name, contents):
        _unsaved.pop(_get_path(name), None)
    else:
        _unsaved[_get_path(name)] = _UnsavedEntry(contents, time.time())


def try_write_entry(name: str, contents: bytes) -> bool:
    """Replace the entry `name` on disk. Return whether the write succeeded."""
    path = _get_path(name)
    # In a directory of their own, since every write lists them.
    partial = get_settings().cache / "partial" / uuid.uuid4().hex
    try:
        for directory in (path.parent, partial.parent):
            directory.mkdir(parents=True, exist_ok=True)
        _remove_partial_files(partial.parent)
        partial.write_bytes(gzip.compress(contents, compresslevel=0))
        partial.replace(path)
    except OSError:
        return False
    finally:
        _unlink_file(partial)
    return True


def remove_entry(name: str) -> None:
    _unsaved.pop(_get_path(name), None)
    _unlink_file(_get_path(name))


def is_all_on_disk() -> bool:
    """Return whether another process can read every entry that this one has written."""
    cache = get_settings().cache
    return not any(path.is_relative_to(cache) for path in list(_unsaved))


def get_write_time(name: str) -> float | None:
    """Return when the entry `name` was written, in seconds since the epoch, or None."""
    if unsaved := _unsaved.get(_get_path(name)):
        return unsaved.write_time
    with contextlib.suppress(OSError):
        return _get_path(name).stat().st_mtime
    return None


def get_entry_age(name: str) -> float:
    """Return the seconds since the entry `name` was written, or infinity if it is missing."""
    write_time = get_write_time(name)
    return float("inf") if write_time is None else abs(time.time() - write_time)


def list_entry_versions(directory: str) -> dict[str, str]:
    """Map each entry of the cache's subdirectory `directory` to a string that changes with it."""
    directory_path = get_settings().cache / directory
    files = list_file_versions(directory_path) | {
        path.name: str(unsaved.write_time)
        for path, unsaved in _unsaved.copy().items()
        if path.parent == directory_path
    }
    return {name.removesuffix(_SUFFIX): files[name] for name in files if name.endswith(_SUFFIX)}


def list_file_versions(directory: Path) -> dict[str, str]:
    """Map each file name in `directory` to a string that changes with its contents or mode."""
    return {name: format_file_version(status) for name, status in _stat_files(directory).items()}


def format_file_version(status: os.stat_result) -> str:
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_mode}"


def trim_directory(directory: str, limit_bytes: int, added_bytes: int) -> None:
    """Delete the oldest entries of `directory` until the rest fit in `limit_bytes`.

    A scan is slow, so it is repeated only once the sum of `added_bytes` reaches 1% of the limit.
    """
    directory_path, size = get_settings().cache / directory, 0
    _added_bytes[directory_path] = _added_bytes.get(directory_path, limit_bytes) + added_bytes
    if _added_bytes[directory_path] < limit_bytes / 100:
        return
    _added_bytes[directory_path] = 0
    for name, status in sorted(
        _stat_files(directory_path).items(), key=lambda file: -file[1].st_mtime
    ):
        size += status.st_size
        if size > limit_bytes:
            _unlink_file(directory_path / name)


@contextlib.contextmanager
def acquire_lock(name: str) -> Iterator[None]:
    """Hold the lock `name` among threads and processes. It is released if its process exits."""
    with _thread_locks.setdefault(name, threading.Lock()), contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # An unwritable directory shares no results either.
            stack.enter_context(filelock.FileLock(get_settings().cache / "locks" / name))
        yield


@contextlib.contextmanager
def acquire_temporary_lock(name: str) -> Iterator[None]:
    """Hold the lock `name` among processes, or go on after a timeout. Leaves no file."""
    path = get_settings().cache / "locks" / name
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Includes `filelock.Timeout`.
            stack.enter_context(filelock.FileLock(path, timeout=_LOCK_TIMEOUT_SECONDS))
            stack.callback(_unlink_file, path)
        yield


def _get_path(name: str) -> Path:
    return get_settings().cache / f"{name}{_SUFFIX}"


def _stat_files(directory: Path) -> dict[str, os.stat_result]:
    statuses = {}
    with contextlib.suppress(OSError), os.scandir(directory) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):  # Another process may have just removed it.
                statuses[entry.name] = entry.stat()
    return statuses


def _remove_partial_files(directory: Path) -> None:
    """Remove the files of processes that were killed while writing."""
    for name, status in _stat_files(directory).items():
        if time.time() - status.st_mtime > _PARTIAL_FILE_TTL_SECONDS:
            _unlink_file(directory / name)


def _unlink_file(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
