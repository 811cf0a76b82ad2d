"""Converts between a league and the `data=` value of a link that contains it.

The value is `shared.1.` followed by zlib-compressed JSON in URL-safe base64. It holds the
imported games, not the file, so changes to the importer do not affect existing links.
"""

import base64
import functools
import re
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from xwins.core.cache import cached, compute_digest, create_private_scope
from xwins.core.errors import Unavailable, UserError
from xwins.core.importers import SHARED
from xwins.core.importers.dataset import ImportedLeague
from xwins.core.importers.league import expand_to_team_rows
from xwins.core.importers.link_schema import (
    EPOCH,
    PackedLeague,
    PackedSchedule,
    PackedSeason,
    PackedTotals,
)
from xwins.core.season import Origin, Season
from xwins.core.season.postseason import Postseason
from xwins.core.season.rows import find_indices

LINK_VERSION = 1
MAX_LINK_CHARACTERS = 6_000  # Proxies refuse a request line of about 8,000.
MAX_JSON_BYTES = 100_000
_TOO_LARGE_MESSAGE = "This league is too large to fit in a link."
_LIMIT_MESSAGES = {  # By pydantic's error type.
    "too_long": "A link holds at most {max_length:,} {field}.",
    "string_too_long": "In a link, the limit for {field} is {max_length:,} characters.",
    "less_than_equal": "In a link, the limit for {field} is {le:,}.",
    "date_range": "In a link, dates are limited to the years {first_year} to {last_year}.",
}
_CORRUPT_MESSAGE = (
    "This link to a shared league is cut off or damaged. Ask for it again, and copy all of it."
)
_CACHE_SIZE = 32
_DTYPES: Mapping[str, Any] = frozendict(
    home=bool, runs_scored=int, runs_allowed=int, result="str", innings=float, extra_innings=bool
)
# A row takes at least two bytes of JSON, so a larger league is rejected before encoding.
_MAX_ROWS = MAX_JSON_BYTES // 2


def _encode_payload(league: PackedLeague) -> str:
    json_bytes = league.model_dump_json(exclude_defaults=True).encode()
    compressed = base64.urlsafe_b64encode(zlib.compress(json_bytes, 9), padded=False)
    value = f"{SHARED}.{LINK_VERSION}.{compressed.decode()}"
    if len(value) > MAX_LINK_CHARACTERS or len(json_bytes) > MAX_JSON_BYTES:
        raise Unavailable(_TOO_LARGE_MESSAGE)
    return value


def decode_payload(value: str) -> PackedLeague:
    """Return the validated contents of `value`. Raise `UserError` if it is invalid."""
    if len(value) > MAX_LINK_CHARACTERS:
        raise UserError(f"A shared league has at most {MAX_LINK_CHARACTERS:,} characters.")
    if not (parts := re.fullmatch(rf"{SHARED}\.([1-9][0-9]?)\.([A-Za-z0-9_-]+)", value)):
        raise UserError(_CORRUPT_MESSAGE)
    if int(parts[1]) > LINK_VERSION:
        raise UserError("This league was shared from a newer release of xwins than this one.")
    decompressor = zlib.decompressobj()
    try:
        compressed = base64.urlsafe_b64decode(parts[2], padded=False)
        json_bytes = decompressor.decompress(compressed, MAX_JSON_BYTES + 1)
        if len(json_bytes) > MAX_JSON_BYTES:
            raise UserError(f"A shared league unpacks to at most {MAX_JSON_BYTES:,} bytes.")
        if not decompressor.eof or decompressor.unused_data:
            raise UserError(_CORRUPT_MESSAGE)
        return PackedLeague.model_validate_json(json_bytes)
    except ValidationError as error:
        limit = _describe_exceeded_limit(error)
        raise UserError(
            f"This shared league cannot be opened. {limit}" if limit else _CORRUPT_MESSAGE
        ) from None
    except ValueError, zlib.error:
        raise UserError(_CORRUPT_MESSAGE) from None


def _describe_exceeded_limit(error: ValidationError) -> str:
    """Return a sentence that names the first schema limit in `error`, or "" if it has none."""
    for details in error.errors(include_input=False):
        if template := _LIMIT_MESSAGES.get(details["type"]):
            field = [part for part in details["loc"] if isinstance(part, str)][-1]
            return template.format(field=field.replace("_", " "), **details["ctx"])
    return ""


class SharedLeague(ImportedLeague):
    """A league whose `key` is the whole `data=` value of its link."""

    @property
    def short_key(self) -> str:
        return SHARED

    @functools.cached_property
    def fingerprint(self) -> str:
        return compute_digest(create_private_scope(self.key))


@functools.lru_cache(_CACHE_SIZE)
def decode_link(value: str) -> SharedLeague:
    """Return the league in `value`. Raise `UserError` if it is invalid."""
    league = decode_payload(value)
    scope = create_private_scope(value)  # The same in every process, so results are reused.
    seasons = {season.year: _unpack_season(season, league.name, scope) for season in league.seasons}
    caveats = {season.year: season.caveat for season in league.seasons}
    return SharedLeague(value, league.name, seasons, league.model, caveats)


def _unpack_season(packed: PackedSeason, label: str, scope: str) -> Season:
    origin = Origin(label, packed.note, cache_scope=scope)
    postseason = Postseason.from_top_records(packed.top) if packed.top else None
    groups = {"league": packed.leagues or "", "division": packed.divisions or ""}
    teams = pd.DataFrame(groups, index=pd.Index(packed.teams))
    if not packed.games:
        teams = teams.assign(**dict(packed.totals or ()))
        return Season.from_totals(packed.year, teams, origin, postseason=postseason)
    remaining = None
    if packed.remaining:
        defaults: dict[str, Any] = {"opponent": np.nan, "home": False, "date": pd.NaT}
        remaining = _unpack_table(packed.remaining, packed.names)
        remaining = remaining.assign(**{k: v for k, v in defaults.items() if k not in remaining})
        remaining = remaining.astype({"opponent": "str", "date": "datetime64[s]"})
    return Season.from_games(
        packed.year,
        teams,
        expand_to_team_rows(_unpack_table(packed.games, packed.names), teams.index),
        origin,
        remaining,
        postseason=postseason,
        has_incomplete_schedule=packed.holes,
    )


def _unpack_table(packed: PackedSchedule, names: list[str]) -> pd.DataFrame:
    columns = {}
    for name, values in packed:
        if values is None:
            continue
        if name == "days":
            days = pd.Series(values, dtype=float).cumsum().to_numpy().astype("timedelta64[D]")
            columns["date"] = pd.Series(np.datetime64(EPOCH, "s") + days)
        elif name in _DTYPES:
            columns[name] = pd.Series(values, dtype=_DTYPES[name])
        else:
            columns[name] = pd.Series(
                [index if index is None else names[index] for index in values], dtype="str"
            )
    return pd.DataFrame(columns)


@cached
def encode_link(league: ImportedLeague) -> str:
    """Return the `data=` value for `league`. Raise `Unavailable` if it exceeds a limit."""
    seasons = league.load_seasons()
    if sum(len(s.teams) + len(s.games) + len(s.remaining) for s in seasons) > _MAX_ROWS:
        raise Unavailable(_TOO_LARGE_MESSAGE)
    packed = {
        "name": league.label,
        "model": league.default_model,
        "seasons": [
            _pack_season(season, league.caveats.get(season.year, "")) for season in seasons
        ],
    }
    try:
        return _encode_payload(PackedLeague.model_validate(packed))
    except ValidationError as error:
        limit = _describe_exceeded_limit(error)
        raise Unavailable(f"{_TOO_LARGE_MESSAGE} {limit}".strip()) from error


def _pack_season(season: Season, caveat: str) -> dict[str, Any]:
    teams, games, remaining = season.teams, season.games, season.remaining
    opponents = {name for table in (games, remaining) for name in table.get("opponent", ())}
    outsiders = sorted(name for name in opponents - set(teams.index) if pd.notna(name))
    names = pd.Index([*teams.index, *outsiders])
    packed = {
        "year": season.year,
        "teams": teams.index.tolist(),
        "outsiders": outsiders,
        "leagues": teams["league"].tolist() if teams["league"].any() else None,
        "divisions": teams["division"].tolist() if season.has_divisions else None,
        "top": season.postseason.wild_cards if season.postseason else None,
        "note": season.origin.note,
        "caveat": caveat,
        "holes": season.has_incomplete_schedule,
    }
    if games.empty and remaining.empty:
        return packed | {
            "totals": {name: teams[name].tolist() for name in PackedTotals.model_fields}
        }
    packed_remaining = None if remaining.empty else _pack_schedule(remaining, names)
    return packed | {"games": _pack_games(games, names), "remaining": packed_remaining}


def _pack_games(games: pd.DataFrame, names: pd.Index) -> dict[str, Any]:
    if "game" in games:
        games = games.drop_duplicates("game").sort_values("game")
    columns = _pack_schedule(games, names)
    for name in ("runs_scored", "runs_allowed", "innings"):
        if name in games:
            columns[name] = _to_nullable_integers(games[name])
    if "extra_innings" in games:
        columns["extra_innings"] = games["extra_innings"].tolist()
    margin = np.sign(games["runs_scored"] - games["runs_allowed"])
    if (games["result"].map({"W": 1, "T": 0, "L": -1}) != margin).any():
        columns["result"] = games["result"].tolist()
    return columns


def _pack_schedule(games: pd.DataFrame, names: pd.Index) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for side in ("team", "opponent"):
        if side in games:
            columns[side] = [
                None if index < 0 else index for index in find_indices(games[side], names).tolist()
            ]
    if "home" in games:
        columns["home"] = games["home"].tolist()
    if "date" in games:
        days = (games["date"].dt.as_unit("s") - pd.Timestamp(EPOCH)).dt.days
        columns["days"] = _to_nullable_integers(days - days.ffill().shift().fillna(0))
    return columns


def _to_nullable_integers(column: pd.Series) -> list[int | None]:
    return [None if pd.isna(value) else int(value) for value in column.tolist()]
