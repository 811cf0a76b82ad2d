"""Running several slow tasks, from a command, a library call or another job."""

import contextlib
import os
import time
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass

lazy import pandas as pd

from xwins.core.cache import Entry, set_expiry, skip_caching, unwrap_outcome
from xwins.core.errors import Unavailable
from xwins.core.jobs.progress import track_progress
from xwins.core.jobs.scheduling import Priority, Scheduler
from xwins.core.jobs.tasks import PendingError, Task, is_in_job, missing_tasks

PARALLEL_THRESHOLD_SECONDS = 3.0  # Less remaining work does not repay starting processes.


@dataclass(frozen=True)
class BatchResult[T]:
    """The values and exceptions of the finished tasks, by index among `total` tasks."""

    results: dict[int, T]
    errors: dict[int, Exception]
    total: int

    @classmethod
    def from_outcomes(
        cls, outcomes: Iterable[tuple[int, T | Exception]], total: int
    ) -> BatchResult[T]:
        batch = cls({}, {}, total)
        for index, outcome in outcomes:
            if isinstance(outcome, Exception):
                batch.errors[index] = outcome
            else:
                batch.results[index] = outcome
        return batch

    @property
    def done_count(self) -> int:
        return len(self.results) + len(self.errors)

    @property
    def is_finished(self) -> bool:
        return self.done_count == self.total

    @property
    def failures(self) -> list[Exception]:
        """The errors other than `Unavailable`, which is a valid outcome."""
        return [error for error in self.errors.values() if not isinstance(error, Unavailable)]

    def concat_tables(self) -> pd.DataFrame:
        """Concatenate the results that are DataFrames, sorted by `season`."""
        tables = [
            value
            for value in self.results.values()
            if isinstance(value, pd.DataFrame) and len(value)
        ]
        if not tables:
            return pd.DataFrame()
        return pd.concat(tables).sort_values("season", kind="stable", ignore_index=True)


def get_ready[T](tasks: Sequence[Task[T]], label: str = "Computing") -> BatchResult[T]:
    """Return the results that are available without blocking a worker.

    In a job, the scheduler then runs the missing tasks and repeats the job, whose incomplete result
    is not cached. Elsewhere, every task runs now, on all cores, under a progress bar named `label`.
    """
    entries: dict[int, Entry[T]] = {}
    if is_in_job():
        for index, task in enumerate(tasks):
            try:
                entries[index] = task.load()
            except KeyError:
                missing_tasks.get()[task.key] = task
                skip_caching()
    else:
        with contextlib.closing(_evaluate_tasks(tasks)) as evaluated:
            entries.update(enumerate(track_progress(evaluated, len(tasks), label)))
    for entry in entries.values():
        set_expiry(entry.expiry_time)
    outcomes = ((index, entry.outcome) for index, entry in entries.items())
    return BatchResult.from_outcomes(outcomes, len(tasks))


def run_all[T](tasks: Sequence[Task[T]], label: str = "Computing") -> BatchResult[T]:
    """Like `get_ready`, but suspend a job until every task is done. Raise the first failure."""
    batch = get_ready(tasks, label)
    for failure in batch.failures:
        unwrap_outcome(failure)
    if not batch.is_finished:
        raise PendingError
    return batch


def run[T](task: Task[T]) -> T:
    """Return the result of one task, as `run_all` does for several."""
    batch = run_all([task])
    return unwrap_outcome(batch.errors[0]) if batch.errors else batch.results[0]


def _evaluate_tasks[T](tasks: Sequence[Task[T]]) -> Generator[Entry[T]]:
    """Yield each task's entry: from this process until the rest are worth starting workers."""
    durations: list[float] = []
    core_count = os.process_cpu_count() or 1
    for index, task in enumerate(tasks):
        remaining = tasks[index:]
        # The first task also pays for imports, so the estimate needs two.
        estimate = min(durations[-2:]) * len(remaining) if index >= 2 else 0
        if estimate > PARALLEL_THRESHOLD_SECONDS and core_count > 1 and task.lane is None:
            scheduler = Scheduler(min(core_count, len(remaining)))
            try:
                for future in [scheduler.submit(other, Priority.SLOW) for other in remaining]:
                    with contextlib.suppress(Unavailable):
                        future.result()
                    yield future.entry
            finally:
                scheduler.stop()
            return
        start_time = time.perf_counter()
        entry = task.evaluate()
        durations.append(time.perf_counter() - start_time)
        yield entry
