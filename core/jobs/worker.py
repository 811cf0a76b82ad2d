"""One worker process, which is replaced when it is killed or grows too large."""

import contextlib
import gc
import importlib
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, wait
from typing import Any
lazy import multiprocessing

lazy import loky
lazy import psutil

from xwins.core.cache import Entry, storage
from xwins.core.environment import configure_allocator, get_library_variables, release_free_memory
from xwins.core.errors import Error
from xwins.core.jobs.tasks import Attempt, SerializedTask, Task, run_attempt, serialize_task
from xwins.core.settings import get_setting_variables

_MAX_ATTEMPTS = 3
_CHECK_INTERVAL_SECONDS = 0.05


class JobFailedError(Error):
    """A job passed its time or memory limit, lost its worker repeatedly, or had a bug."""


class Worker:
    """A process that imports the modules in `preload`, and runs with `niceness` added.

    With `preload`, workers fork from one process that has imported them, so that they share its
    memory and are replaced at once. That imports `__main__`, which a library call must not do.
    """

    def __init__(self, preload: Sequence[str], niceness: int) -> None:
        self._context = None
        if preload and "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload(["__main__", __name__, "loky", "psutil", *preload])
        self._initializer_arguments = os.getpid(), preload, niceness
        self._pool: loky.ProcessPoolExecutor | None = None

    def run(
        self,
        task: Task[Any] | SerializedTask,
        provided: Mapping[str, Entry[Any]],
        check_limits: Callable[[], None],
    ) -> Attempt:
        """Run `task` in the process. If `check_limits` raises, kill the process and re-raise."""
        for _ in range(_MAX_ATTEMPTS):
            # A process cannot read seasons that a full disk has left in this one's memory.
            if not (pool := storage.is_all_on_disk() and self.start()):
                return run_attempt(task, provided)
            try:
                future = pool.submit(
                    _run_task, serialize_task(task), provided, get_setting_variables()
                )
                try:
                    while not wait([future], _CHECK_INTERVAL_SECONDS).done:
                        check_limits()
                except Exception:
                    self.kill()
                    raise
                return future.result()
            except BrokenExecutor:
                self.kill()
        raise JobFailedError(
            f"The worker was terminated {_MAX_ATTEMPTS} times; it may be out of memory."
        )

    def start(self) -> loky.ProcessPoolExecutor | None:
        """Start the process if it is not running. Return None if the system cannot."""
        if self._pool is None:
            with contextlib.suppress(OSError, EOFError, NotImplementedError):
                pool = loky.ProcessPoolExecutor(
                    1,
                    context=self._context,
                    initializer=_initialize_process,
                    initargs=self._initializer_arguments,
                    env=get_library_variables(),
                )
                if hasattr(signal, "pthread_sigmask"):  # Inherited: Ctrl-C cannot break imports.
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                self._pid = pool.submit(os.getpid)
                self._pool = pool
        return self._pool

    def kill(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)

    @property
    def is_started(self) -> bool:
        return self._pool is not None and self._pid.done()

    def measure_memory(self) -> int:
        """Return the resident memory of the process in bytes, or 0 if it is not running."""
        with contextlib.suppress(psutil.Error, BrokenExecutor):
            if self.is_started:
                return int(psutil.Process(self._pid.result()).memory_info().rss)
        return 0


def _initialize_process(parent_pid: int, preload: Sequence[str], niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_exit_with_parent, args=[parent_pid], daemon=True).start()
    configure_allocator()
    if hasattr(os, "nice"):
        os.nice(niceness)
    for module in preload:
        importlib.import_module(module)
    gc.freeze()  # Full collections then skip the preloaded modules.


def _exit_with_parent(parent_pid: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_pid)
        # `parent.wait` returns only once the parent is reaped, which can depend on this exit.
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(0)


def _run_task(
    task: SerializedTask, provided: Mapping[str, Entry[Any]], environment: dict[str, str]
) -> Attempt:
    os.environ.update(environment)  # The settings may have changed since the process started.
    attempt = run_attempt(task, provided)
    release_free_memory()
    return attempt
