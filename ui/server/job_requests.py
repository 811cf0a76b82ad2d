"""Runs an HTTP request's job in a worker, and maps a failure to its response."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from xwins.core import jobs
from xwins.core.cache import Call
from xwins.core.errors import Error

RETRY_AFTER_SECONDS = 2
NO_STORE = frozendict({"Cache-Control": "no-store"})
_KEEP_ALIVE_SECONDS = 10  # How long a job outlives its timed-out request, for a retry to find it.


class NotFoundError(Error):
    """The URL names no page, table or download."""


class Failure(NamedTuple):
    message: str
    status_code: int
    headers: dict[str, str]


async def run_job[T](
    request: Request,
    create_call: Callable[[], Call[T]],
    priority: jobs.Priority,
    timeout_seconds: float,
    partial: bool = False,
) -> T:
    """Return the result of the call, or raise `TimeoutError` after `timeout_seconds`.

    `create_call` runs in a thread, since it may read files. With `partial`, the result may be
    incomplete.
    """
    client = request.client.host if request.client else ""
    future = await run_in_threadpool(
        lambda: jobs.scheduler.submit(create_call(), priority, client, partial)
    )
    if future.done():
        return future.result()
    waiter = asyncio.wrap_future(future)
    try:
        return await asyncio.wait_for(asyncio.shield(waiter), timeout_seconds)
    finally:
        if not waiter.done():
            asyncio.get_running_loop().call_later(_KEEP_ALIVE_SECONDS, waiter.cancel)


def describe_failure(error: Error | TimeoutError) -> Failure:
    if isinstance(error, TimeoutError | jobs.QueueFullError | jobs.JobFailedError):
        has_failed = isinstance(error, jobs.JobFailedError)
        delay = jobs.FAILURE_TTL_SECONDS if has_failed else RETRY_AFTER_SECONDS
        message = f"{str(error) or 'This is still being computed.'} Try again in {delay} seconds."
        return Failure(message, 503, {**NO_STORE, "Retry-After": str(delay)})
    return Failure(str(error), 404 if isinstance(error, NotFoundError) else 400, {**NO_STORE})
