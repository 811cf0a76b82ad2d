"""Retrosheet's game logs as a source of finished seasons."""

import datetime
import functools
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from xwins.core.cache import storage
from xwins.core.settings import get_settings
from xwins.core.sources import remote_file
from xwins.core.sources.download import SeasonNotFoundError, SourceError
from xwins.core.sources.remote_file import RemoteFile, get_local_directory
from xwins.core.sources.score_source import (
    CorruptCacheError,
    ProgressCallback,
    ScoreSource,
    index_by_year,
)
lazy from xwins.core.season import Season
lazy from xwins.core.sources import clubs, lahman
lazy from xwins.core.sources.arrow_io import convert_to_frame
lazy from xwins.core.sources.gamelog import parse_gamelog

_FIRST_YEAR = 1871
_FILE_NAME = "gl{}.zip"
_POSTSEASON_KEYS = ("wc", "dv", "lc", "ws")  # Each log holds one round of every season.
_MAX_LOG_BYTES = 20_000_000
_ARCHIVE_INTERVAL_SECONDS = 3600.0  # A year that the archive lacked is then requested by itself.


class Retrosheet(ScoreSource):
    key = "retrosheet"
    name = "Retrosheet"
    ttl_seconds = remote_file.REVALIDATE_AFTER_SECONDS

    def list_versions(self) -> dict[int, str]:
        return index_by_year(_list_file_versions(), _FILE_NAME)

    def has_copy(self, year: int) -> bool:
        return _get_file(year).exists()

    def read(self, year: int) -> Season:
        archive = _read_archive(year)
        return _build_season(year, _extract_log(archive, year)).set_fingerprint(self.key, archive)

    def get_age_seconds(self, year: int) -> float:
        keys: list[int | str] = [year, *_list_postseason_keys(year)]
        return max(_get_file(key).get_age_seconds() for key in keys)

    def can_download(self, year: int) -> bool:
        return year <= _get_last_ended_year() and not get_local_directory(get_settings().gamelogs)

    def fetch(self, year: int, on_progress: ProgressCallback, is_bulk: bool) -> None:
        if not (is_bulk and year in _update_from_archive(self.has_copy(year))):
            _get_file(year).update(lambda archive: _build_season(year, _extract_log(archive, year)))
        for key in _list_postseason_keys(year):
            try:
                _get_file(key).update(functools.partial(_extract_log, key=key))
            except SeasonNotFoundError:  # A mirror may lack it; the result is then unknown.
                _get_file(key).record_check({})


def read_log(key: int | str) -> bytes:
    """Return the stored game log of a year or a postseason round, or raise `SourceError`."""
    return _extract_log(_read_archive(key), key)


def _read_archive(key: int | str) -> bytes:
    if (archive := _get_file(key).read()) is None:
        raise CorruptCacheError
    return archive


def read_postseason_games(key: str, year: int) -> pa.Table:
    """Return `parse_gamelog` for the round `key` of `year`. With no games, raise `SourceError`."""
    lines = [line for line in read_log(key).splitlines() if line.startswith(b'"%d' % year)]
    with _convert_parse_errors(key):
        return parse_gamelog(b"\n".join([*lines, b""]) if lines else b"")


def get_postseason_version() -> str:
    """Return a string that changes whenever a stored postseason log does."""
    versions = _list_file_versions()
    return " ".join(versions.get(_FILE_NAME.format(key), "") for key in _POSTSEASON_KEYS)


def _list_file_versions() -> dict[str, str]:
    versions = storage.list_entry_versions(remote_file.CACHE_DIRECTORY)
    if directory := get_local_directory(get_settings().gamelogs):
        versions |= storage.list_file_versions(directory)
    return versions


def _list_postseason_keys(year: int) -> tuple[str, ...]:
    """Return the postseason logs that `year` needs: none if Lahman has its series."""
    return _POSTSEASON_KEYS if year > clubs.get_newest_bundled_year() else ()


def _get_file(key: int | str) -> RemoteFile:
    return RemoteFile(get_settings().gamelogs, _FILE_NAME.format(key))


def _get_last_ended_year() -> int:
    today = datetime.date.today()
    return today.year if today.month >= 10 else today.year - 1


def _build_season(year: int, text: bytes) -> Season:
    with _convert_parse_errors(year):
        log = parse_gamelog(text)
    if pc.unique(pc.year(log["date"])).to_pylist() != [year]:
        raise SourceError(f"gave a gl{year}.zip that does not hold the games of {year}")
    teams, games = clubs.match_log_clubs(year, convert_to_frame(log))
    is_bundled = year <= clubs.get_newest_bundled_year()
    load_pitchers = functools.partial(lahman.load_pitchers, year) if is_bundled else None
    return clubs.build_season_from_scores(
        year, Retrosheet.name, teams, games, load_pitchers=load_pitchers
    )


def _extract_log(archive: bytes, key: int | str) -> bytes:
    with _convert_parse_errors(key), zipfile.ZipFile(io.BytesIO(archive)) as zip_file:
        members = {Path(member).stem.lower(): member for member in zip_file.namelist()}
        with zip_file.open(members[f"gl{key}"]) as member:
            return member.read(_MAX_LOG_BYTES)


@contextmanager
def _convert_parse_errors(key: int | str) -> Iterator[None]:
    try:
        yield
    # zipfile raises RuntimeError for a password or an unknown compression method.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise SourceError(f"gave a gl{key}.zip that is not a whole game log") from error


def _update_from_archive(is_conditional: bool) -> list[int]:
    """Update every log from the all-seasons archive, and return the years now current."""
    # The archive is named after its last season, which is published some weeks after it ends.
    for last_year in (_get_last_ended_year(), _get_last_ended_year() - 1):
        file = RemoteFile(get_settings().gamelogs, f"gl{_FIRST_YEAR}_{last_year}.zip")
        if file.get_age_seconds() < _ARCHIVE_INTERVAL_SECONDS:
            break
        try:
            response = file.request(is_conditional)
        except SeasonNotFoundError:
            file.record_check({})
            continue
        years = range(_FIRST_YEAR, last_year + 1)
        if response.is_modified:
            current_years = [year for year in years if _save_from_archive(response.body, year)]
        else:
            current_years = [year for year in years if _get_file(year).exists()]
        # An ETag belongs to one URL, but a log is no newer than the archive that holds it.
        dates = {name: value for name, value in response.validators.items() if name != "ETag"}
        for year in current_years:
            _get_file(year).record_check(dates)
        file.record_check(response.validators if current_years else {})
        return current_years
    return []


def _save_from_archive(archive: bytes, year: int) -> bool:
    """Store one log of `archive` as a zip of its own. Return False if it is absent or invalid."""
    file = _get_file(year)
    try:
        text = _extract_log(archive, year)
        if file.exists() and text == read_log(year):
            return True
        _build_season(year, text)
    except SourceError:
        return False
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip_file:
        zip_file.writestr(f"gl{year}.txt", text)
    file.save(stream.getvalue())
    return True
