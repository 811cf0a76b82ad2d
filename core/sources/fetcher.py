"""Decides which source to download a season from and when, and explains failures."""

import datetime
import math
import time

from xwins.core import formats
from xwins.core.cache import storage
from xwins.core.settings import get_settings
from xwins.core.sources import clubs
from xwins.core.sources.download import (
    Failure,
    SeasonNotFoundError,
    SourceConnectionError,
    SourceError,
    load_failure,
    record_result,
)
from xwins.core.sources.score_source import ProgressCallback, ScoreSource
from xwins.core.sources.store import SeasonStore, list_sources

_DAY_SECONDS = 24 * 3600.0
_MIN_GAMES_PER_TEAM = 40  # A newer season that ends with fewer is probably incomplete.
_PRESEASON_MARGIN = datetime.timedelta(days=2)


class Fetcher:
    def __init__(self, store: SeasonStore) -> None:
        self._store = store

    def list_due_sources(self, year: int, quick: bool = False) -> list[ScoreSource]:
        """Return, in order, the sources that may improve on the stored data and may be asked now.

        With `quick`, a slow source is omitted unless it is the first.
        """
        if get_settings().offline:
            return []
        due_sources = []
        for index, source in enumerate(list_sources()):
            ttl = self._get_ttl(source, year)
            is_current = self._is_current(source, year)
            is_too_slow = quick and source.is_slow and index > 0
            if not is_current and not is_too_slow and source.can_download(year):
                due_sources.append(source)
            # A log that is due for revalidation still serves, so no later source is needed.
            if is_current or (ttl and not source.has_live_seasons):
                backoff = min(ttl, _DAY_SECONDS)
                return [each for each in due_sources if not _is_backing_off(each, year, backoff)]
        return [source for source in due_sources if not _is_backing_off(source, year)]

    def fetch(self, year: int, quick: bool, on_progress: ProgressCallback, is_bulk: bool) -> None:
        """Try each due source in order until one succeeds. Failures are recorded, not raised."""
        for source in self.list_due_sources(year, quick):
            with storage.acquire_lock(f"{source.key}-{'bulk' if is_bulk else year}"):
                self._store.invalidate_inventory()  # The lock's last holder may have fetched it.
                if source not in self.list_due_sources(year, quick):
                    continue
                try:
                    source.fetch(year, on_progress, is_bulk)
                except SourceError as error:
                    record_result(source.key, year, error)
                else:
                    record_result(source.key, year, None)
                self._store.invalidate_inventory()

    def is_final(self, year: int) -> bool:
        """Return whether the first source's copy is finished and not due for revalidation."""
        source = list_sources()[0]
        is_complete = self._get_ttl(source, year) > _DAY_SECONDS
        return is_complete and (get_settings().offline or self._is_current(source, year))

    def get_note(self, year: int, include_advice: bool) -> str:
        """Explain why the scores are missing, stale or from a fallback source; else return ""."""
        if (source := self._store.find_best_source(year)) is None:
            if include_advice:
                return self._format_missing_reason(year)
            return self._format_failures(list_sources(), year)
        sources, summary = list_sources(), self._store.get_summary(source, year)
        if not source.has_live_seasons or self._is_current(source, year):
            # Retrosheet publishes a season some weeks after it ends, so that 404 is expected.
            ignored = str(SeasonNotFoundError()) if year > clubs.get_newest_bundled_year() else None
            failures = self._format_failures(sources[: sources.index(source)], year, ignored)
            return f"{failures} These scores are from {source.name} instead." if failures else ""
        reason = self._format_failures(sources, year)
        if get_settings().offline:
            reason = "XWINS_OFFLINE is set." if include_advice else "Downloads are turned off."
        if not reason or (summary and summary.is_finished):
            return ""
        return f"These scores may be out of date{_format_fetch_time(source, year)}. {reason}"

    def get_refresh_error(self, year: int) -> str:
        """Return why the stored copy could not be refreshed or revalidated when due, or ""."""
        source = self._store.find_best_source(year)
        is_stale = source and not self._is_current(source, year)
        return self._format_failures([source], year) if source and is_stale else ""

    def _get_ttl(self, source: ScoreSource, year: int) -> float:
        """Return for how many seconds the source's copy is current after a check; 0 if none."""
        if not source.has_live_seasons:
            return source.ttl_seconds if self._store.has_copy(source, year) else 0
        if (summary := self._store.get_summary(source, year)) is None:
            return 0
        if summary.is_finished and summary.games_per_team >= _MIN_GAMES_PER_TEAM:
            return math.inf
        next_date = summary.next_game_date
        if next_date and next_date > datetime.date.today() + _PRESEASON_MARGIN:
            return _DAY_SECONDS
        return source.ttl_seconds

    def _is_current(self, source: ScoreSource, year: int) -> bool:
        ttl = self._get_ttl(source, year)
        return ttl > 0 and source.get_age_seconds(year) <= ttl

    def _format_failures(
        self, sources: list[ScoreSource], year: int, ignored_message: str | None = None
    ) -> str:
        unreachable, sentences = [], []
        for source in sources:
            failure = _load_failure(source, year)
            message = failure.message if failure else str(self._store.get_error(source, year) or "")
            if message == str(SourceConnectionError()):
                unreachable.append(source.name)
            elif message and message != ignored_message:
                sentences.append(f"{source.name} {message}.")
        if unreachable:
            sentences.insert(0, f"{formats.format_list(unreachable)} {SourceConnectionError()}.")
        return " ".join(sentences)

    def _format_missing_reason(self, year: int) -> str:
        failures = self._format_failures(list_sources(), year)
        if get_settings().offline and year > clubs.get_newest_bundled_year():
            advice = "It has to be downloaded, and XWINS_OFFLINE is set."
        elif get_settings().offline:
            advice = (
                f"To get game scores, unset XWINS_OFFLINE, or set XWINS_GAMELOGS to a folder "
                f"that has Retrosheet's gl{year}.zip."
            )
        elif not any(source.can_download(year) for source in list_sources()):
            advice = f"No source in XWINS_SOURCES has the game scores of {year}."
        elif failures:
            advice = f"To try again, run “xwins fetch --season {year}”."
        else:
            advice = "Its game scores have not been downloaded yet."
        return f"{failures} {advice}".strip()


def _is_backing_off(source: ScoreSource, year: int, min_seconds: float = 0) -> bool:
    failure = _load_failure(source, year)
    return failure is not None and failure.is_backing_off(max(min_seconds, source.backoff_seconds))


def _load_failure(source: ScoreSource, year: int) -> Failure | None:
    """Return the recorded failure for `year`, unless no request for it would be sent now."""
    if get_settings().offline or not source.can_download(year):
        return None
    return load_failure(source.key, year)


def _format_fetch_time(source: ScoreSource, year: int) -> str:
    if math.isinf(age_seconds := source.get_age_seconds(year)):
        return ""
    fetch_time = datetime.datetime.fromtimestamp(time.time() - age_seconds, datetime.UTC)
    return f": they were fetched on {formats.format_day(fetch_time)}, {fetch_time:%Y, at %H:%M} UTC"
