"""The scheduler: priorities, merged duplicates, dependencies, cancellation and limits.

A request is a client's interest in one job. A job that reports missing tasks gets them as
dependencies, and runs again when they finish. Only jobs that an open request reaches are run.
"""

import contextlib
import enum
import logging
import math
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from typing import Any

import cachetools

from xwins.core.cache import Entry, memory_cache, unwrap_outcome
from xwins.core.environment import release_free_memory
from xwins.core.errors import Error
from xwins.core.jobs.tasks import Attempt, SerializedTask, Task, run_attempt
from xwins.core.jobs.worker import JobFailedError, Worker
from xwins.core.settings import get_settings

FAILURE_TTL_SECONDS = 120
MAX_API_REQUESTS_PER_CLIENT = 32
_TICK_SECONDS = 0.25


class Priority(enum.IntEnum):
    """The value is how long a job yields to `PAGE` jobs, in milliseconds, so that none starves."""

    PAGE = 0  # A short page build. Its dependencies are `SLOW`.
    SLOW = 2000
    API = 3000
    BACKGROUND = 10**12


class QueueFullError(Error):
    """A client has `MAX_API_REQUESTS_PER_CLIENT` requests open already."""


@dataclass(frozen=True)
class Limits:
    """A server's limits on jobs and workers."""

    timeout_seconds: float = 180
    memory_bytes: float = 600e6  # A worker is killed during a job above this,
    idle_memory_bytes: float = 190e6  # and replaced after one above this.
    grace_seconds: float = 2  # How long an abandoned or `BACKGROUND` job may block another.
    lease_seconds: float = 10  # How long an abandoned job runs, and a partial request stays open.
    refresh_seconds: float = 2  # The shortest interval between rebuilds of a partial result.
    quiet_seconds: float = 3  # How long a client counts as active after its last request.
    preempt_seconds: float = 0.3  # How long a dependency on the page worker may block a page.


class JobFuture[T](Future[T]):
    """Once it is done, `entry` has the outcome with its expiry time."""

    entry: Entry[T]

    def resolve(self, entry: Entry[T]) -> None:
        self.entry = entry
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(unwrap_outcome(entry.outcome))
            except Exception as error:
                self.set_exception(error)


@dataclass(eq=False)
class _Job:
    task: Task[Any] | SerializedTask
    needs_entry: bool = False  # Whether to load the result here even if it is on disk.
    is_running: bool = False
    is_done: bool = False
    entry: Entry[Any] | None = None  # Partial until `is_done`.
    dependencies: dict[str, _Job] = field(default_factory=dict)
    awaited: list[_Job] = field(default_factory=list)  # The dependencies of the last attempt.
    refresh_time: float = math.inf

    def iterate_jobs(self) -> Iterator[_Job]:
        """Yield this job and its dependencies at any depth, except finished ones."""
        if not self.is_done:
            yield self
            for dependency in self.awaited:
                yield from dependency.iterate_jobs()

    def is_runnable(self, now: float) -> bool:
        if self.is_running:
            return False
        if now > self.refresh_time:  # A download reports its progress while it runs.
            return any(job.is_done or job.task.lane for job in self.awaited)
        return all(job.is_done for job in self.awaited)


@dataclass(eq=False)
class _Request:
    job: _Job
    priority: Priority
    client: str
    is_partial: bool
    futures: list[JobFuture[Any]] = field(default_factory=list)
    lease_deadline: float = 0
    service_time: float = 0
    client_service_time: float = field(default_factory=time.monotonic)

    @property
    def is_queued_page(self) -> bool:
        """Whether a reader is waiting for a worker, with no partial result to look at."""
        is_runnable = not self.job.entry and self.job.is_runnable(time.monotonic())
        return self.priority == Priority.PAGE and is_runnable and not self.job.is_done

    def resolve_futures(self) -> None:
        if (entry := self.job.entry) and (self.job.is_done or self.is_partial):
            while self.futures:
                self.futures.pop().resolve(entry)


class Scheduler:
    """Runs tasks on `worker_count` processes (by default `XWINS_WORKERS`), started on demand.

    A server passes `limits`. The first of several workers is then reserved for `PAGE` jobs, and
    takes their dependencies only while one client is active. `BACKGROUND` jobs wait until none is.
    Without `limits`, jobs are unrestricted and an exception from a bug reaches the caller.
    """

    def __init__(self, worker_count: int | None = None, limits: Limits | None = None) -> None:
        self._worker_count, self._is_server = worker_count, limits is not None
        self._limits = limits or Limits(math.inf, math.inf, math.inf)
        self._condition = threading.Condition()
        self._requests: dict[tuple[str, Priority, str, bool], _Request] = {}
        self._jobs = weakref.WeakValueDictionary[str, _Job]()
        self._failures: cachetools.TTLCache[str, Entry[Any]] = cachetools.TTLCache(
            1024, FAILURE_TTL_SECONDS
        )
        self._threads: dict[int | str, threading.Thread] = {}  # By worker index or lane.
        self._active_clients: cachetools.TTLCache[str, None] = cachetools.TTLCache(
            1024, self._limits.quiet_seconds
        )
        self._is_page_worker_idle = False

    def submit[T](
        self, task: Task[T], priority: Priority, client: str = "", partial: bool = False
    ) -> JobFuture[T]:
        """Return a future for the result of `task`. Cancel it to withdraw the request.

        Clients take turns at the workers, and so do the requests of one `client`. With `partial`,
        the future gets the newest result even if that is incomplete, and the request stays open
        for `Limits.lease_seconds`: submit again to poll.
        """
        future, now = JobFuture[T](), time.monotonic()
        if priority < Priority.BACKGROUND:
            with self._condition:
                self._active_clients[client] = None
        with contextlib.suppress(KeyError):
            future.resolve(task.load())
            return future
        with self._condition:
            key = task.key, priority, client, partial
            if (request := self._requests.get(key)) is None:
                if priority == Priority.API:
                    self._check_request_count(client)
                request = _Request(self._get_job(task), priority, client, partial)
                request.job.needs_entry, self._requests[key] = True, request
            if partial and not request.job.is_done:
                request.lease_deadline = now + self._limits.lease_seconds
            request.futures.append(future)
            request.resolve_futures()
            self._condition.notify_all()
        return future

    def end_leases(self, client: str) -> None:
        """Close the partial requests of `client`, which will not poll them again."""
        with self._condition:
            for request in self._requests.values():
                if request.client == client:
                    request.lease_deadline = 0

    def start(self, preload: Sequence[str] = ()) -> None:
        """Start the workers. With `preload`, each process starts now and imports those modules."""
        with self._condition:
            if 0 not in self._threads:
                count = self._worker_count or get_settings().workers
                for index in range(count):
                    is_reserved = self._is_server and index == 0 and count > 1
                    worker = Worker(preload, niceness=0 if is_reserved else 5)
                    self._start_thread(index, worker, is_reserved, bool(preload))

    def stop(self) -> None:
        """Cancel every request and kill the workers. A later `submit` starts new ones."""
        with self._condition:
            threads, self._threads = self._threads, {}
            for request in self._requests.values():
                for future in request.futures:
                    future.cancel()
            self._requests.clear()
            self._condition.notify_all()
        for slot, thread in threads.items():
            if isinstance(slot, int):  # A download cannot be interrupted.
                thread.join(self._limits.grace_seconds)

    def _check_request_count(self, client: str) -> None:
        self._remove_closed_requests()
        count = sum(key[1:3] == (Priority.API, client) for key in self._requests)
        if count >= MAX_API_REQUESTS_PER_CLIENT:
            raise QueueFullError(f"This client already has {count} requests in progress.")

    def _get_job(self, task: Task[Any] | SerializedTask) -> _Job:
        """Return the unfinished job for `task`, else a new one, finished if its result is known."""
        entry = self._failures.get(task.key)
        with contextlib.suppress(KeyError):
            if not (cached := memory_cache.get(task.key)).is_expired:
                entry = cached
        if entry:
            return _Job(task, is_done=True, entry=entry)
        if task.lane is None:
            self.start()
        elif task.lane not in self._threads:
            self._start_thread(task.lane, None, False, False)
        return self._jobs.setdefault(task.key, _Job(task))

    def _start_thread(self, slot: int | str, *arguments: object) -> None:
        self._threads[slot] = threading.Thread(
            target=self._run_jobs, args=[slot, *arguments], name=f"jobs-{slot}", daemon=True
        )
        self._threads[slot].start()

    def _run_jobs(
        self, slot: int | str, worker: Worker | None, is_reserved: bool, is_eager: bool
    ) -> None:
        """Run jobs until `stop`: on `worker`, or for the lane `slot` in this thread."""
        lane = slot if isinstance(slot, str) else None
        while self._threads.get(slot) is threading.current_thread():
            if worker and is_eager:
                worker.start()
            with self._condition:
                selected = self._select_job(lane, is_reserved)
                if worker and is_reserved:
                    self._is_page_worker_idle = not selected and worker.is_started
                if not selected:
                    self._condition.wait(_TICK_SECONDS)
                    continue
                request, job = selected
                job.is_running = True
                self._record_service(request)
                self._condition.notify_all()
            self._run_job(request, job, worker, is_reserved)
            del selected, request, job  # An idle thread must not keep their data alive.
            release_free_memory()
            if worker and worker.measure_memory() > self._limits.idle_memory_bytes:
                worker.kill()
        if worker:
            worker.kill()

    def _select_job(self, lane: str | None, is_reserved: bool) -> tuple[_Request, _Job] | None:
        """Return the runnable job whose client, then whose request, has waited longest."""
        self._remove_closed_requests()
        now, candidates = time.monotonic(), []
        clients = set(self._active_clients)
        for request in self._requests.values():
            if request.priority == Priority.BACKGROUND and clients:
                continue
            for job in request.job.iterate_jobs():
                priority = max(request.priority, 0 if job is request.job else Priority.SLOW)
                if priority == Priority.PAGE:
                    is_accepted = is_reserved or bool(lane) or not self._is_page_worker_idle
                else:
                    is_alone = clients == {request.client} and request.priority == Priority.PAGE
                    is_accepted = not is_reserved or is_alone
                if is_accepted and job.task.lane == lane and job.is_runnable(now):
                    rank = request.client_service_time + priority / 1000, request.service_time
                    candidates.append((rank, (request, job)))
                    break
        return min(candidates, key=lambda candidate: candidate[0])[1] if candidates else None

    def _remove_closed_requests(self) -> None:
        now = time.monotonic()
        for key, request in list(self._requests.items()):
            request.futures = [future for future in request.futures if not future.cancelled()]
            if not request.futures and request.lease_deadline < now:
                del self._requests[key]

    def _record_service(self, request: _Request) -> None:
        request.service_time = request.client_service_time = time.monotonic()
        if request.client:
            for other in self._requests.values():
                if other.client == request.client:
                    other.client_service_time = request.service_time

    def _run_job(
        self, request: _Request, job: _Job, worker: Worker | None, is_reserved: bool
    ) -> None:
        finished = {key: other for key, other in job.dependencies.items() if other.is_done}
        provided = {key: other.entry for key, other in finished.items() if other.entry}
        attempt, entry = Attempt(job.task.key, None, False, []), None
        try:
            if worker:
                is_preemptible = is_reserved and job is not request.job
                check_limits = self._build_limit_check(job, worker, is_reserved, is_preemptible)
                attempt = worker.run(job.task, provided, check_limits)
            else:
                attempt = run_attempt(job.task, provided)
        except CancelledError:
            job.is_running = False
            return
        except Exception as error:
            entry = self._record_failure(job, error)
        with self._condition:
            if attempt.payload and (job.needs_entry or not attempt.is_saved):
                try:
                    entry = pickle.loads(attempt.payload)
                except Exception as error:
                    entry = self._record_failure(job, error)
                if worker and not entry.is_expired:
                    memory_cache.put(attempt.key, entry, entry.size_bytes)
            self._update_job(job, entry, attempt.missing, finished)
            self._record_service(request)
            for other in self._requests.values():
                if other.job is job:
                    other.resolve_futures()
            self._remove_closed_requests()
            self._condition.notify_all()

    def _update_job(
        self,
        job: _Job,
        entry: Entry[Any] | None,
        missing: list[SerializedTask],
        finished: dict[str, _Job],
    ) -> None:
        """Finish `job`, or make it wait for the tasks in `missing`."""
        job.is_running, job.is_done, job.awaited = False, not missing, []
        job.refresh_time = math.inf
        for task in missing:
            dependency = job.dependencies.get(task.key)
            if dependency is None or task.key in finished:
                dependency = job.dependencies[task.key] = self._get_job(task)
                dependency.needs_entry |= task.key in finished  # Its file was lost or damaged.
            job.awaited.append(dependency)
        if job.is_done:
            job.entry, job.dependencies = entry, {}
            job.task = SerializedTask(job.task.name, job.task.key, None, b"")  # Frees arguments.
            self._jobs.pop(job.task.key, None)
        elif entry and not all(dependency.is_done for dependency in job.awaited):
            job.entry, job.refresh_time = entry, time.monotonic() + self._limits.refresh_seconds

    def _record_failure(self, job: _Job, error: Exception) -> Entry[Any]:
        if self._is_server and not isinstance(error, Error):
            logging.getLogger(__name__).error("%s failed", job.task.name, exc_info=error)
            error = JobFailedError("The computation failed.")
        entry = Entry[Any](error, 0)  # Expired, so that nothing computed from it is cached.
        if isinstance(error, JobFailedError):
            with self._condition:
                self._failures[job.task.key] = entry
        return entry

    def _build_limit_check(
        self, job: _Job, worker: Worker, is_reserved: bool, is_preemptible: bool
    ) -> Callable[[], None]:
        """Return a check that raises once `job` passes a limit, is abandoned or is preempted."""
        limits, thread = self._limits, threading.current_thread()
        start_time = last_needed_time = time.monotonic()

        def check_limits() -> None:
            nonlocal last_needed_time
            now = time.monotonic()
            if now - start_time > limits.timeout_seconds:
                raise JobFailedError(f"The computation exceeded {limits.timeout_seconds:g} s.")
            if worker.measure_memory() > limits.memory_bytes:
                raise JobFailedError(f"The computation exceeded {limits.memory_bytes / 1e6:g} MB.")
            with self._condition:
                self._remove_closed_requests()
                priorities = {
                    request.priority
                    for request in self._requests.values()
                    if job in request.job.iterate_jobs()
                }
                is_needed = bool(priorities - {Priority.BACKGROUND})
                queued = None if is_needed else self._select_job(None, is_reserved)
                is_blocking = queued is not None and queued[0].priority < Priority.BACKGROUND
                allowed_seconds = limits.grace_seconds if is_blocking else limits.lease_seconds
                if is_preemptible and any(each.is_queued_page for each in self._requests.values()):
                    allowed_seconds = limits.preempt_seconds
                elif is_needed or (priorities and not is_blocking):
                    last_needed_time = now
                if now - last_needed_time > allowed_seconds or thread not in self._threads.values():
                    raise CancelledError

        return check_limits


scheduler = Scheduler(limits=Limits())
