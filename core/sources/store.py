"""The season store: every major-league season that is available without the network.

A source's copy is parsed once, and the `Season` is pickled under the versions of the copy and the
code. A process keeps only its most recently used seasons in memory.
"""

import dataclasses
import datetime
import pickle
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import cachetools

from xwins.core.cache import compute_code_version, compute_digest, storage
from xwins.core.settings import get_settings
from xwins.core.sources.download import SourceError
from xwins.core.sources.retrosheet import Retrosheet, get_postseason_version
from xwins.core.sources.score_source import CorruptCacheError, ScoreSource
from xwins.core.sources.scraping import fangraphs
from xwins.core.sources.scraping.baseball_reference import BaseballReference
from xwins.core.sources.statsapi import StatsApi
lazy from xwins.core.season import Season
lazy from xwins.core.sources import clubs

MEMORY_LIMIT_BYTES = 20_000_000  # About eleven modern seasons.
_BYTES_PER_GAME_ROW = 370
_BYTES_PER_SEASON = 40_000
_INVENTORY_TTL_SECONDS = 1.0  # How long another process's download can go unnoticed.
_SOURCES = {source.key: source for source in (Retrosheet(), StatsApi(), BaseballReference())}

type _CopyKey = tuple[ScoreSource, int, str]  # The source, the year and the copy's version.


def list_sources() -> list[ScoreSource]:
    """Return the sources in the order of `XWINS_SOURCES`."""
    return [_SOURCES[key] for key in dict.fromkeys(get_settings().sources)]


class Inventory:
    """A snapshot of the versions of all stored copies. It lists directories and reads no file."""

    def __init__(self) -> None:
        self.settings = get_settings()
        self.created_at = time.monotonic()
        self.versions = {source: source.list_versions() for source in list_sources()}
        listing = [(source.key, sorted(years.items())) for source, years in self.versions.items()]
        self.postseason_version = get_postseason_version()
        self.fingerprint = compute_digest(listing, fangraphs.get_version(), self.postseason_version)


def compute_fingerprint() -> str:
    """Return the major leagues' `Dataset.fingerprint` without importing pandas."""
    return Inventory().fingerprint


@dataclass(frozen=True)
class SeasonSummary:
    """What choosing and refreshing a copy need to know, so that its games need not be loaded."""

    is_finished: bool
    games_per_team: float
    next_game_date: datetime.date | None


class SeasonStore:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inventory: Inventory | None = None
        self._seasons: cachetools.LRUCache[Hashable, Season] = cachetools.LRUCache(
            MEMORY_LIMIT_BYTES, _estimate_bytes
        )
        self._summaries: dict[_CopyKey, SeasonSummary | SourceError] = {}
        self._verified: set[_CopyKey] = set()

    def get_inventory(self) -> Inventory:
        with self._lock:
            inventory = self._inventory
            if (
                inventory is None
                or time.monotonic() - inventory.created_at >= _INVENTORY_TTL_SECONDS
                or inventory.settings is not get_settings()
            ):
                inventory = self._inventory = Inventory()
            return inventory

    def invalidate_inventory(self) -> None:
        with self._lock:
            self._inventory = None

    def load_best(self, year: int) -> Season | None:
        """Return the copy of `find_best_source`, or else Lahman's totals if it has `year`."""
        while source := self.find_best_source(year):
            if season := self._load_copy(source, year):
                return season
        return (
            self.load_totals(year, main=True) if year <= clubs.get_newest_bundled_year() else None
        )

    def load_totals(self, year: int, main: bool) -> Season:
        return self._get_or_create((year, main), lambda: clubs.build_season_from_totals(year, main))

    def add_note(self, season: Season, note: str) -> Season:
        """Return `season` with `Origin.note` set, reusing the object and its cached properties."""
        origin = dataclasses.replace(season.origin, note=note)
        return self._get_or_create(
            (season.fingerprint, note),
            lambda: dataclasses.replace(season, origin=origin).set_fingerprint(
                season.fingerprint, note
            ),
        )

    def find_best_source(self, year: int) -> ScoreSource | None:
        """Return the first source whose copy is finished, or else the one with the most games."""
        game_counts = {}
        for source in list_sources():
            if summary := self.get_summary(source, year):
                if summary.is_finished:
                    return source
                game_counts[source] = summary.games_per_team
        return max(game_counts, key=game_counts.__getitem__, default=None)

    def get_summary(self, source: ScoreSource, year: int) -> SeasonSummary | None:
        """Return None if `source` has no valid copy. A copy is parsed only if it never was."""
        if (key := self._get_key(source, year)) is None:
            return None
        if key not in self._summaries:
            if stored_summary := _load_pickle("summary", key):
                self._summaries[key] = stored_summary
            else:
                self._load_copy(source, year)
        summary = self._summaries.get(key)
        return summary if isinstance(summary, SeasonSummary) else None

    def get_error(self, source: ScoreSource, year: int) -> SourceError | None:
        """Return the error that loading the current copy raised, if any."""
        key = self._get_key(source, year)
        error = self._summaries.get(key) if key else None
        return error if isinstance(error, SourceError) else None

    def has_copy(self, source: ScoreSource, year: int) -> bool:
        """Return whether there is an intact copy that has not failed to load. Parses nothing."""
        if (key := self._get_key(source, year)) is None or self.get_error(source, year):
            return False
        if key not in self._verified and source.has_copy(year):
            self._verified.add(key)
        return key in self._verified

    def _get_key(self, source: ScoreSource, year: int) -> _CopyKey | None:
        version = self.get_inventory().versions[source].get(year)
        return None if version is None else (source, year, version)

    def _load_copy(self, source: ScoreSource, year: int) -> Season | None:
        if (key := self._get_key(source, year)) is None:
            return None
        try:
            season = self._get_or_create(key, lambda: _load_or_parse(key))
        except SourceError as error:
            self._summaries[key] = error.with_traceback(None)
            if isinstance(error, CorruptCacheError):
                self.invalidate_inventory()
            return None
        if key not in self._summaries:
            self._summaries[key] = _summarize_season(season)
            _save_pickle("summary", key, self._summaries[key])
        return season

    def _get_or_create(self, key: Hashable, create: Callable[[], Season]) -> Season:
        with self._lock:
            season = self._seasons.get(key)
        if season is None:
            season = create()
            with self._lock:
                self._seasons[key] = season
        return season


def _load_or_parse(key: _CopyKey) -> Season:
    if (season := _load_pickle("season", key)) is None:
        source, year, _ = key
        season = source.read(year)
        season.precompute_properties()
        _save_pickle("season", key, season)
    return season


def _load_pickle(kind: str, key: _CopyKey) -> Any:
    """Return the stored object, or None unless it is from this version of the copy and the code."""
    entry, header = _get_entry_and_header(kind, key)
    contents = storage.read_entry(entry)
    if contents is None or not contents.startswith(header):
        return None
    return pickle.loads(memoryview(contents)[len(header) :])


def _save_pickle(kind: str, key: _CopyKey, value: object) -> None:
    entry, header = _get_entry_and_header(kind, key)
    storage.try_write_entry(entry, header + pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def _get_entry_and_header(kind: str, key: _CopyKey) -> tuple[str, bytes]:
    """The versions are in the header, not the name, so a new version replaces the old file."""
    source, year, version = key
    header = compute_digest(compute_code_version(), version).encode()
    return f"seasons/{source.key}-{year}.{kind}", header


def _summarize_season(season: Season) -> SeasonSummary:
    dates = () if season.finished else season.remaining["date"].dropna()
    return SeasonSummary(
        is_finished=season.finished,
        games_per_team=len(season.games) / len(season.teams),
        next_game_date=min(dates).date() if len(dates) else None,
    )


def _estimate_bytes(season: Season) -> int:
    return _BYTES_PER_SEASON + _BYTES_PER_GAME_ROW * len(season.games)
