"""HTTP downloads with timeouts, pacing, retries, conditional requests and a record of failures."""

import contextlib
import json
import math
import time
import urllib.parse
from collections.abc import Generator, Mapping
from dataclasses import dataclass

lazy import requests
lazy import urllib3

from xwins.core.cache import compute_digest, storage
from xwins.core.settings import get_settings

TIMEOUT_SECONDS = 6.0  # For the connection, and for each read.
UNPACED_HOSTS = ("127.0.0.1", "::1", "localhost")
_DEADLINE_SECONDS = 60.0  # For a whole response, extended by a second per `_MIN_BYTES_PER_SECOND`.
_MIN_BYTES_PER_SECOND = 100_000
_MAX_RESPONSE_BYTES = 80_000_000
_RETRY_DELAYS_SECONDS = (0.2, 0.4)
_MAX_RETRY_WAIT_SECONDS = 10.0  # A longer `Retry-After` fails the download instead of blocking it.
_FAILURE_DIRECTORY = "failures"
_VALIDATOR_HEADERS = frozendict({"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"})


class SourceError(Exception):
    """A source returned no usable data. The message follows its name: "Retrosheet …"."""


class SeasonNotFoundError(SourceError):
    """The source is working, but does not have the requested season."""

    def __init__(self) -> None:
        super().__init__("does not have this season")


class OutageError(SourceError):
    """A failure that applies to every season of the source, for `retry_after_seconds` at least."""

    def __init__(self, message: str, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class SourceConnectionError(OutageError):
    """The connection failed or timed out."""

    def __init__(self) -> None:
        super().__init__("did not answer")


@dataclass(frozen=True)
class Response:
    body: bytes
    validators: Mapping[str, str]  # `ETag` and `Last-Modified`, where the server sent them.
    is_modified: bool  # False for status 304, which has no body.


@dataclass(frozen=True)
class Failure:
    """A failed request. It is stored in the cache, so that every process backs off and says why."""

    message: str
    retry_after_seconds: float
    age_seconds: float

    def is_backing_off(self, backoff_seconds: float) -> bool:
        return self.age_seconds < max(backoff_seconds, self.retry_after_seconds)


def download_url(
    url: str,
    min_interval_seconds: float,
    query: Mapping[str, str | int] | None = None,
    validators: Mapping[str, str] = frozendict(),
) -> Response:
    """Send a GET request, or raise `SourceError`.

    A server error or a short `Retry-After` is retried. A timeout or a refusal is not.

    Args:
        min_interval_seconds: The pause after the previous request to the same host.
        validators: Those of an earlier `Response`. They make the request conditional.
    """
    require_network()
    headers = {_VALIDATOR_HEADERS[name]: value for name, value in validators.items()}
    delays = list(_RETRY_DELAYS_SECONDS)
    while True:
        with pace_requests(url, min_interval_seconds):
            status, response_headers, body = _send_request(url, query, headers)
        retry_after = parse_retry_after(response_headers.get("Retry-After"))
        is_transient = status in (500, 502, 503, 504) or (status == 429 and retry_after)
        if not (is_transient and delays and retry_after <= _MAX_RETRY_WAIT_SECONDS):
            break
        time.sleep(max(delays.pop(0), retry_after))
    if status == 304 and validators:
        return Response(b"", validators, is_modified=False)
    check_status(status, retry_after)
    received = {name: value for name in _VALIDATOR_HEADERS if (value := response_headers.get(name))}
    return Response(body, received, is_modified=True)


@contextlib.contextmanager
def pace_requests(url: str, min_interval_seconds: float) -> Generator[None]:
    """Enter `min_interval_seconds` after the last request to the host of `url` ended.

    The interval holds across all processes that share the cache.
    """
    if (host := urllib.parse.urlsplit(url).hostname) in UNPACED_HOSTS:
        yield
        return
    name = f"last-request-{compute_digest(host)}"
    with storage.acquire_lock(name):
        time.sleep(max(0.0, min_interval_seconds - storage.get_entry_age(f"status/{name}")))
        try:
            yield
        finally:
            storage.write_entry(f"status/{name}", b"")


def require_network() -> None:
    if get_settings().offline:
        raise OutageError("was not asked, because XWINS_OFFLINE is set")


def parse_retry_after(header: str | None) -> float:
    """Convert a `Retry-After` header to seconds from now: 0 if it is absent or malformed."""
    try:
        return urllib3.Retry().parse_retry_after(header) if header else 0
    except urllib3.exceptions.InvalidHeader:
        return 0


def check_status(status: int, retry_after_seconds: float = 0) -> None:
    """Raise the `SourceError` that corresponds to an HTTP status other than 200."""
    if status == 200:
        return
    if status == 404:
        raise SeasonNotFoundError
    if status in (401, 403, 406, 407, 451):  # MLB answers 406 to some hosting providers.
        message = f"refuses requests from this machine (error {status})"
    elif status == 429:
        message = "is turning requests away for now (error 429)"
    elif status in (502, 503, 504):
        message = f"answered with error {status}"
    else:
        raise SourceError(f"answered with error {status}")
    if retry_after_seconds:
        message += f", and asked for a {math.ceil(retry_after_seconds / 60)}-minute wait"
    raise OutageError(message, retry_after_seconds)


def record_result(source_key: str, resource: int | str, error: SourceError | None) -> None:
    """Store the failure of a request for `resource` (a year or a file name), or clear the last one.

    An `OutageError` applies to every resource of the source.
    """
    for scope in (resource, None):
        storage.remove_entry(_get_failure_entry(source_key, scope))
    if error is None:
        return
    is_outage = isinstance(error, OutageError)
    contents = json.dumps([str(error), getattr(error, "retry_after_seconds", 0)]).encode()
    storage.write_entry(_get_failure_entry(source_key, None if is_outage else resource), contents)


def load_failure(source_key: str, resource: int | str) -> Failure | None:
    """Return the source's last outage, or else its last failure for `resource`."""
    outage = _read_failure(_get_failure_entry(source_key, None))
    return outage or _read_failure(_get_failure_entry(source_key, resource))


def clear_failures() -> None:
    """Allow an immediate retry of every failed request whose `Retry-After` has passed."""
    for name in storage.list_entry_versions(_FAILURE_DIRECTORY):
        entry = f"{_FAILURE_DIRECTORY}/{name}"
        if (failure := _read_failure(entry)) and not failure.is_backing_off(0):
            storage.remove_entry(entry)


def _read_failure(entry: str) -> Failure | None:
    if (contents := storage.read_entry(entry)) is None:
        return None
    message, retry_after_seconds = json.loads(contents)
    return Failure(message, retry_after_seconds, storage.get_entry_age(entry))


def _get_failure_entry(source_key: str, resource: int | str | None) -> str:
    """An outage has no `resource`. The name has the URLs, because another server may succeed."""
    settings = get_settings()
    urls = compute_digest(settings.gamelogs, settings.plays, settings.statsapi, settings.pybaseball)
    return f"{_FAILURE_DIRECTORY}/{source_key}-{resource or 'outage'}-{urls}"


def _send_request(
    url: str, query: Mapping[str, str | int] | None, headers: dict[str, str]
) -> tuple[int, Mapping[str, str], bytes]:
    """Return the status and headers, and the body if the status is 200."""
    deadline = time.monotonic() + _DEADLINE_SECONDS
    body = bytearray()
    headers = {"User-Agent": "xwins", **headers}
    try:
        with requests.get(
            url, query, headers=headers, timeout=TIMEOUT_SECONDS, stream=True
        ) as response:
            while response.status_code == 200 and (
                chunk := response.raw.read1(1 << 16, decode_content=True)
            ):
                body += chunk
                if time.monotonic() > deadline + len(body) / _MIN_BYTES_PER_SECOND:
                    raise OutageError("took too long to answer")
                if len(body) > _MAX_RESPONSE_BYTES:
                    raise SourceError(f"sent more than {_MAX_RESPONSE_BYTES // 10**6} MB")
    except (requests.RequestException, urllib3.exceptions.TimeoutError) as error:
        raise SourceConnectionError from error
    except urllib3.exceptions.HTTPError as error:
        raise SourceError("sent an incomplete response") from error
    return response.status_code, response.headers, bytes(body)
