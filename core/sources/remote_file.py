"""One of Retrosheet's files: read from a local directory, or downloaded and revalidated."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from xwins.core.cache import storage
from xwins.core.sources.download import Response, SourceError, download_url

CACHE_DIRECTORY = "retrosheet"
REVALIDATE_AFTER_SECONDS = 30 * 24 * 3600.0  # Retrosheet revises its files about twice a year.
_MIN_INTERVAL_SECONDS = 1.0  # Retrosheet has banned a client for many quick requests.


@dataclass(frozen=True)
class RemoteFile:
    """The file at `path` under `location`, which is a base URL or a local directory.

    A downloaded copy is stored unchanged, and serves when there is no local file.
    """

    location: str
    path: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def read(self) -> bytes | None:
        """Return the contents, or None if there is neither a local file nor an intact copy."""
        if (local_path := self._find_local_path()) is None:
            return storage.read_entry(self._copy_entry)
        try:
            return local_path.read_bytes()
        except OSError as error:
            raise SourceError(f"has a {self.name} that cannot be opened") from error

    def exists(self) -> bool:
        """Return whether there is a local file, or a copy whose checksum matches."""
        return bool(self._find_local_path()) or storage.read_entry(self._copy_entry) is not None

    def get_local_version(self) -> str | None:
        """Return a string that changes with the local file, or None if there is no such file."""
        local_path = self._find_local_path()
        return storage.format_file_version(local_path.stat()) if local_path else None

    def get_age_seconds(self) -> float:
        """Return the time since the last check: 0 for a directory, infinity if never checked."""
        return (
            0.0
            if get_local_directory(self.location)
            else storage.get_entry_age(self._validators_entry)
        )

    def update(self, verify: Callable[[bytes], object]) -> None:
        """Download or revalidate the copy. It is kept if the request or `verify(body)` raises."""
        response = self.request(is_conditional=self.exists())
        if response.is_modified:
            verify(response.body)
            self.save(response.body)
        self.record_check(response.validators)

    def request(self, is_conditional: bool) -> Response:
        """Send the request without storing anything."""
        validators = self.load_validators() if is_conditional else {}
        return download_url(self._url, _MIN_INTERVAL_SECONDS, validators=validators)

    def save(self, contents: bytes) -> None:
        """Store a copy. Identical contents are not rewritten, so its version stays the same."""
        if contents != storage.read_entry(self._copy_entry):
            storage.write_entry(self._copy_entry, contents)

    def record_check(self, validators: Mapping[str, str]) -> None:
        """Reset the age, and store `validators` for the next conditional request."""
        storage.write_entry(
            self._validators_entry, json.dumps({self._url: dict(validators)}).encode()
        )

    def load_validators(self) -> dict[str, str]:
        """Return the validators last recorded for this URL."""
        return json.loads(storage.read_entry(self._validators_entry) or "{}").get(self._url, {})

    def _find_local_path(self) -> Path | None:
        directory = get_local_directory(self.location)
        return directory / self.path if directory and (directory / self.path).exists() else None

    @property
    def _url(self) -> str:
        return f"{self.location}/{self.path}"

    @property
    def _copy_entry(self) -> str:
        return f"{CACHE_DIRECTORY}/{self.name}"

    @property
    def _validators_entry(self) -> str:
        return f"status/{self.name}-checked"


def get_local_directory(location: str) -> Path | None:
    """Return `location` as a directory, or None if it is a URL."""
    return None if location.startswith(("http://", "https://")) else Path(location).expanduser()
