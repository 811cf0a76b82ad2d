"""The interface of a source of major-league scores."""

import abc
import re
from collections.abc import Callable, Mapping

from xwins.core.sources.download import SourceError
lazy from xwins.core.season import Season

type ProgressCallback = Callable[[float], None]  # Receives the fraction done, from 0 to 1.


class CorruptCacheError(SourceError):
    """The stored copy could not be read, and has been deleted."""


class ScoreSource(abc.ABC):
    key: str  # Its name in `XWINS_SOURCES`.
    name: str
    ttl_seconds: float  # How long a copy is current. See also `has_live_seasons`.
    backoff_seconds: float = 300  # How long no request follows a failure.
    is_slow: bool = False  # A season takes minutes.
    # If so, it has unfinished seasons too, and `ttl_seconds` applies only to those.
    has_live_seasons: bool = False

    @abc.abstractmethod
    def list_versions(self) -> dict[int, str]:
        """Return, for each stored year, a string that changes whenever its copy does."""

    def has_copy(self, year: int) -> bool:
        """Return whether a copy is stored. A source may also verify it, without parsing it."""
        return year in self.list_versions()

    @abc.abstractmethod
    def read(self, year: int) -> Season:
        """Parse the stored copy, or raise `SourceError`."""

    @abc.abstractmethod
    def get_age_seconds(self, year: int) -> float:
        """Return the time since the copy was downloaded or revalidated."""

    @abc.abstractmethod
    def can_download(self, year: int) -> bool:
        """Return whether a request for `year` could succeed."""

    @abc.abstractmethod
    def fetch(self, year: int, on_progress: ProgressCallback, is_bulk: bool) -> None:
        """Download, verify and store `year`, or raise `SourceError` and keep the old copy.

        `is_bulk` says that many years are due, so the source may download them in one request.
        """


def index_by_year(versions: Mapping[str, str], pattern: str) -> dict[int, str]:
    """Select the `versions` whose file names match `pattern`, where `{}` stands for the year."""
    regex = re.compile(re.escape(pattern).replace(r"\{\}", r"(\d{4})"))
    return {
        int(match[1]): version
        for name, version in versions.items()
        if (match := regex.fullmatch(name))
    }
