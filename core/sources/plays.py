"""Retrosheet's parsed play-by-play: a season's archive is fetched, reduced and stored."""

import io
import time
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from xwins.core.cache import (
    cached,
    cached_on_disk,
    compute_digest,
    set_expiry,
    skip_caching,
    storage,
)
from xwins.core.errors import Unavailable
from xwins.core.season import Season
from xwins.core.settings import get_settings
from xwins.core.sources import arrow_io, download
from xwins.core.sources.download import SeasonNotFoundError, SourceError
from xwins.core.sources.remote_file import REVALIDATE_AFTER_SECONDS, RemoteFile, get_local_directory
from xwins.core.sources.retrosheet import Retrosheet

FIRST_YEAR = 1903
LANE = "plays"  # Of the scheduler, so that game logs do not queue behind these larger files.
BACKOFF_SECONDS = 300  # Also the lifetime of a cached result that lacks the plays.
_RECHECK_SECONDS = 3600  # That lifetime where only the host can add them.
_DAY_SECONDS = 24 * 3600
_BLOCK_BYTES = 4_000_000  # The file is about 110 MB, and is parsed a block at a time.
_MAX_MEMBER_BYTES = 400_000_000
# Named as on retrosheet.org/downloads/plays.html. Every release has these.
_PLAY_COLUMNS = frozendict(
    dict.fromkeys(("gid", "event", "gametype", "batter", "pitcher"), pa.string())
    | dict.fromkeys(("br1_pre", "br2_pre", "br3_pre"), pa.string())
    | dict.fromkeys(("inning", "vis_home", "pa", "outs_pre", "outs_post", "runs"), pa.int8())
    | {"pn": pa.int16()}
)
_PLAYER_COLUMNS = frozendict(dict.fromkeys(("id", "first", "last"), pa.string()))
_FORMAT_VERSION = 1  # Of the reduced table. Another version is downloaded again.


@dataclass(frozen=True)
class PlayFile:
    """One version of a season's plays. It is a cache key, and reads nothing until `load`."""

    year: int
    version: str
    is_local: bool

    def load(self) -> pa.Table:
        """Return the table of `reduce_archive`, or raise `Unavailable`."""
        if self.is_local:
            return _reduce_local_archive(self)
        if (stored := arrow_io.load_table(_get_entry(self.year))) is None:
            skip_caching()  # The corrupt entry is deleted, so its download is due.
            raise Unavailable(f"The stored plays of {self.year} were damaged. Try again.")
        return stored[0]


def find_plays(season: Season) -> PlayFile:
    """Return the plays of `season` without using the network, or raise `Unavailable`.

    A cached caller expires in time to notice plays that arrive or are revised.
    """
    year = season.year
    if not can_have_plays(season):
        raise Unavailable(
            f"Plays are available only for finished major-league seasons from {FIRST_YEAR} on, "
            "along with their game logs."
        )
    local_version = _get_remote_file(year).get_local_version()
    if version := local_version or storage.get_write_time(_get_entry(year)):
        set_expiry(time.time() + _DAY_SECONDS)
        return PlayFile(year, compute_digest(get_settings().plays, version), bool(local_version))
    if not _can_download():
        set_expiry(time.time() + _RECHECK_SECONDS)
        raise Unavailable(f"The plays of {year} are not stored here, and downloading them is off.")
    set_expiry(time.time() + BACKOFF_SECONDS)
    failure = _load_failure(year)
    reason = f": Retrosheet {failure.message}" if failure else " yet"
    raise Unavailable(f"The plays of {year} have not been downloaded{reason}.")


def can_have_plays(season: Season) -> bool:
    """Return whether `season` has the ids of Retrosheet's game log, by which plays are matched."""
    has_ids = season.origin.label == Retrosheet.name and "game_id" in season.games
    return has_ids and season.year >= FIRST_YEAR


def has_copy(year: int) -> bool:
    """Return whether a download of `year` is stored. A corrupt one is deleted."""
    write_time = storage.get_write_time(entry := _get_entry(year))
    return write_time is not None and _is_intact(entry, write_time)


@cached
def _is_intact(entry: str, write_time: float) -> bool:
    return storage.read_entry(entry) is not None


def is_fetch_due(year: int) -> bool:
    """Return whether the plays of `year` are missing or stale, and may be requested now."""
    if not _can_download():
        return False
    if has_copy(year) and _get_remote_file(year).get_age_seconds() < REVALIDATE_AFTER_SECONDS:
        return False
    if (failure := _load_failure(year)) is None:
        return True
    can_wait = has_copy(year) or failure.message == str(SeasonNotFoundError())
    return not failure.is_backing_off(_DAY_SECONDS if can_wait else BACKOFF_SECONDS)


def fetch_plays(year: int) -> None:
    """Download or revalidate the plays of `year` if that is due. A failure is recorded, not raised.

    Only the reduced table is stored. It replaces the old one after it has been read without error.
    """
    file, entry = _get_remote_file(year), _get_entry(year)
    with storage.acquire_lock(f"plays-{year}"):
        if not is_fetch_due(year):  # The lock's last holder may have fetched it.
            return
        try:
            response = file.request(is_conditional=has_copy(year))
            if response.is_modified:
                arrow_io.save_table(entry, reduce_archive(response.body, year))
        except SourceError as error:
            download.record_result(_get_source_key(), file.name, error)
        else:
            file.record_check(response.validators)
            download.record_result(_get_source_key(), file.name, None)
    pa.default_memory_pool().release_unused()  # This is the serving process.


def reduce_archive(archive: bytes, year: int) -> pa.Table:
    """Return a row per play of `{year}csvs.zip`, or raise `SourceError`.

    Columns: gid, event, pn, inning, vis_home, pa, outs_pre, outs_post, runs, batter and pitcher,
    as Retrosheet defines them; batter_name and pitcher_name; bases (bits 0 to 2 are set for runners
    on first to third before the play); and is_regular (false for postseason and exhibition games).
    """
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as zip_file:
            plays = _read_member(zip_file, f"{year}plays.csv", _PLAY_COLUMNS)
            players = _read_member(zip_file, f"{year}allplayers.csv", _PLAYER_COLUMNS)
    # zipfile raises RuntimeError for a password or an unknown compression method.
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise SourceError(f"gave a {year}csvs.zip that is incomplete or damaged") from error
    plays = plays.filter(pc.not_equal(plays["event"], "NP")).drop_null()  # NP is a substitution.
    if not len(plays):
        raise SourceError(f"gave a {year}plays.csv that has no plays")
    columns = {name: plays[name].combine_chunks() for name in plays.column_names}
    runners = [np.asarray(pc.not_equal(columns.pop(f"br{base}_pre"), "")) for base in (1, 2, 3)]
    columns["bases"] = np.packbits(runners, axis=0, bitorder="little")[0]
    columns["is_regular"] = pc.equal(columns.pop("gametype"), "regular")
    names = pc.utf8_ltrim_whitespace(
        pc.binary_join_element_wise(players["first"], players["last"], " ").combine_chunks()
    )
    for role in ("batter", "pitcher"):
        indices = pc.index_in(columns[role], players["id"])
        columns[f"{role}_name"] = pc.coalesce(names.take(indices), columns[role])
    for name in ("gid", "event", "batter", "batter_name", "pitcher", "pitcher_name"):
        columns[name] = columns[name].dictionary_encode()
    return pa.table(columns)


def _read_member(
    zip_file: zipfile.ZipFile, name: str, column_types: Mapping[str, pa.DataType]
) -> pa.Table:
    """Return the columns `column_types` of the CSV member `name`, whatever others it has."""
    members = {PurePosixPath(each.filename).name.lower(): each for each in zip_file.infolist()}
    if name not in members:
        raise SourceError(f"gave an archive that lacks {name}")
    if members[name].file_size > _MAX_MEMBER_BYTES:
        raise SourceError(f"gave a {name} of more than {_MAX_MEMBER_BYTES // 10**6} MB")
    options = pyarrow.csv.ConvertOptions(
        include_columns=list(column_types), column_types=dict(column_types)
    )
    blocks = []
    with zip_file.open(members[name]) as member:
        header = member.readline(_BLOCK_BYTES)
        names = arrow_io.parse_csv(header, pyarrow.csv.ConvertOptions()).column_names
        if missing := [column for column in column_types if column not in names]:
            raise SourceError(f"gave a {name} that lacks the column {missing[0]}")
        while block := member.read(_BLOCK_BYTES):
            blocks.append(
                arrow_io.parse_csv(header + block + member.readline(_BLOCK_BYTES), options)
            )
    return pa.concat_tables(blocks or [arrow_io.parse_csv(header, options)])


@cached_on_disk
def _reduce_local_archive(file: PlayFile) -> pa.Table:
    try:
        return reduce_archive(_get_remote_file(file.year).read() or b"", file.year)
    except SourceError as error:
        raise Unavailable(f"The plays of {file.year} cannot be read: Retrosheet {error}.") from None


def _can_download() -> bool:
    return not (get_settings().offline or get_local_directory(get_settings().plays))


def _load_failure(year: int) -> download.Failure | None:
    return download.load_failure(_get_source_key(), _get_remote_file(year).name)


def _get_source_key() -> str:
    """Plays share the game logs' outages if they come from the same server."""
    settings = get_settings()
    is_same_server = urlsplit(settings.plays).netloc == urlsplit(settings.gamelogs).netloc
    return Retrosheet.key if is_same_server else "plays"


def _get_remote_file(year: int) -> RemoteFile:
    return RemoteFile(get_settings().plays, f"{year}/{year}csvs.zip")


def _get_entry(year: int) -> str:
    return f"plays/{year}-v{_FORMAT_VERSION}.parquet"
