"""The scheduler, which runs cached calls in worker processes and downloads in threads."""

from xwins.core.jobs.batches import BatchResult, get_ready, run, run_all
from xwins.core.jobs.scheduling import (
    FAILURE_TTL_SECONDS,
    Priority,
    QueueFullError,
    Scheduler,
    scheduler,
)
from xwins.core.jobs.tasks import IOTask, PendingError, Task, is_in_job
from xwins.core.jobs.worker import JobFailedError

__all__ = [
    "FAILURE_TTL_SECONDS",
    "BatchResult",
    "IOTask",
    "JobFailedError",
    "PendingError",
    "Priority",
    "QueueFullError",
    "Scheduler",
    "Task",
    "get_ready",
    "is_in_job",
    "run",
    "run_all",
    "scheduler",
]
