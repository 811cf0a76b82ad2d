"""The tasks that the scheduler runs, and one attempt at running a task."""

import pickle
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

lazy import cloudpickle

from xwins.core.cache.calls import Call, Entry, provided_entries
from xwins.core.cache.keys import compute_digest

type Task[T] = Call[T] | IOTask[T]

_MAX_MISSING_BYTES = 16_000_000  # The scheduler holds these. A later attempt reports the rest.
# The tasks, by key, that the current job needed and did not find. Unset outside a job.
missing_tasks = ContextVar[dict[str, Task[Any]]]("missing_tasks")


class PendingError(Exception):
    """Suspends a job until its missing tasks have run. Only the scheduler may catch it."""


class IOTask[T]:
    """An uncached call of a module-level function, run in the scheduler's own process.

    Tasks with the same `lane` run one at a time in one thread. An argument is identified by its
    `key` attribute if it has one (a download changes a dataset's fingerprint), else by its `repr`.
    """

    is_saved = False

    def __init__(
        self, function: Callable[..., T], arguments: tuple[Any, ...], lane: str = "download"
    ) -> None:
        self.function, self.arguments, self.lane = function, arguments, lane
        self.name = f"{function.__module__}.{function.__qualname__}"
        self.key = compute_digest(self.name, *(getattr(value, "key", value) for value in arguments))

    def load(self) -> Entry[T]:
        """Return the entry if the task has run for the current job. Else raise `KeyError`."""
        return provided_entries.get()[self.key]

    def evaluate(self) -> Entry[T]:
        return Entry(self.function(*self.arguments))


class SerializedTask(NamedTuple):
    """A pickled task. The scheduler passes it on without loading its arguments."""

    name: str
    key: str
    lane: str | None
    payload: bytes


class Attempt(NamedTuple):
    """The report of one run of a task. It is final if `missing` is empty."""

    key: str  # Differs from the submitted key if the data has changed since.
    payload: bytes | None  # The pickled `Entry`, or None after a `PendingError`.
    is_saved: bool
    missing: list[SerializedTask]


def is_in_job() -> bool:
    """Return whether the scheduler is running this code, which must then not block."""
    return missing_tasks.get(None) is not None


def serialize_task(task: Task[Any] | SerializedTask) -> SerializedTask:
    if isinstance(task, SerializedTask):
        return task
    return SerializedTask(task.name, task.key, task.lane, cloudpickle.dumps(task))


def run_attempt(task: Task[Any] | SerializedTask, provided: Mapping[str, Entry[Any]]) -> Attempt:
    """Run `task` once. `provided` has the results of its dependencies that are not on disk."""
    loaded: Task[Any] = pickle.loads(task.payload) if isinstance(task, SerializedTask) else task
    with missing_tasks.set({}), provided_entries.set(provided):
        try:
            entry = loaded.evaluate()
        except PendingError:
            entry = None
        missing: list[SerializedTask] = []
        for dependency in missing_tasks.get().values():
            if sum(len(other.payload) for other in missing) < _MAX_MISSING_BYTES:
                missing.append(serialize_task(dependency))
    is_saved = entry is not None and not entry.is_expired and loaded.is_saved
    return Attempt(loaded.key, entry and cloudpickle.dumps(entry), is_saved, missing)
