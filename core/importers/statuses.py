"""Decides which rows are regular-season games, which are final, and which are still to play."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from xwins.core.importers import roles
from xwins.core.importers.cells import fold_text, map_unique, match_cells, normalize_header
from xwins.core.importers.options import AmbiguousInputError
from xwins.core.importers.rows import ImportRows, SkipEffect, format_truncated_list

_REGULAR_TYPES = {"r", "rs", "reg", "regular", "regularseason"}
_OTHER_TYPE = re.compile(
    r"spring(training)?$|pre$|post$|(pre|post)season|exhibition|friendly|scrimmage|practice|"
    r"allstar|playoff|wildcard|(world|division|championship|japan|korean)series|"
    r"(semi|quarter)finals?$|championship$|(al|nl|l)[cd]s$|ws$|wc$"
)
_PLACEHOLDER = re.compile(
    r"tb[adc]|\?+|to be .*|.*\bseed(ed)?\b.*|#[0-9]+|.*\b(winners?|losers?|runners?.up)\b.*|"
    r".*\b([0-9]+(st|nd|rd|th)|first|second|third|fourth) place\b.*"
)
_MAX_STATUS_VALUES = 4  # In a column that is inferred to hold statuses.
_RUNS = ["runs_scored", "runs_allowed"]
_MAX_TRAILING_SCORELESS_TIES = 2


def skip_non_regular_games(rows: ImportRows) -> None:
    """Skip playoff and exhibition games, by their flag columns or their game type."""
    regular_flags = ["", "r", "regular", "regular season", "na", "-", *roles.NO_WORDS]
    is_playoff = ~rows.has_word("playoff", regular_flags)
    rows.skip(is_playoff, "It is a playoff game.", SkipEffect.UNCOUNTED)
    is_exhibition = rows.has_word("exhibition", roles.FLAG_WORDS)
    rows.skip(is_exhibition, "It is an exhibition game.", SkipEffect.UNCOUNTED)
    if selected := rows.options.game_type:
        is_other = _find_unselected(rows, "game_type", selected)
        rows.skip(is_other, "Its type of game was not chosen.", SkipEffect.UNCOUNTED)
    elif "game_type" in rows.cells:
        _skip_other_game_types(rows)


def _skip_other_game_types(rows: ImportRows) -> None:
    types = rows.map_text("game_type", normalize_header)
    is_regular = types.isin(_REGULAR_TYPES)
    # Beside MLB's R or the NFL's REG, every other short code is a non-regular game.
    is_code = types.str.fullmatch("[a-z]{1,3}") & bool(is_regular.any())
    is_other = ~is_regular & (is_code | match_cells(types, _OTHER_TYPE))
    if (is_regular | is_other).any():  # Otherwise "Final" may be a status, not a playoff round.
        is_other |= types.isin(["final", "finals"])
    is_known = is_regular | (types == "")
    _check_unknown_values(rows, "game_type", is_known[~is_other], "count in the standings")
    if not is_other.all():  # A file with only postseason games is imported as a season.
        rows.skip(is_other, "It is not a regular-season game.", SkipEffect.UNCOUNTED)


def skip_placeholder_games(rows: ImportRows) -> None:
    """Skip unscored rows whose teams are undecided, such as `Seed 1` or `TBD`.

    A name that also appears in a scored row is a real team. One team's own schedule keeps its
    games against undecided opponents.
    """
    team, opponent = (rows.get_text(role) for role in rows.team_roles)
    if "home" not in rows.cells and team.nunique() == 1:
        return
    names = {*team.unique().tolist(), *opponent.unique().tolist()}
    if not (placeholders := {name for name in names if _PLACEHOLDER.fullmatch(fold_text(name))}):
        return
    has_score = rows.match(re.compile(".*[1-9]"), *rows.score_roles)
    placeholders -= {*team[has_score], *opponent[has_score]}
    is_undecided = team.isin(placeholders) | opponent.isin(placeholders)
    rows.skip(is_undecided, "The teams of the game are not decided yet.", SkipEffect.UNCOUNTED)


def infer_status_column(rows: ImportRows, is_zero: pd.Series, is_scored: pd.Series) -> None:
    """Assign the role `status` to an unused column that distinguishes 0–0 rows from scored rows.

    The column qualifies if a 0–0 row has text that no scored row has, and either that text is a
    known status of an unplayed game or the scored rows have only a few distinct values.
    """
    if "status" in rows.cells or "status" in rows.options.columns or not is_zero.any():
        return
    unused = rows.table.cells.loc[rows.cells.index].drop(columns=list(rows.columns.values()))
    for name, cells in unused.items():
        scored_values = set(cells[is_scored])
        statuses = cells[is_zero & ~cells.isin(["", *scored_values])]
        statuses = statuses[~match_cells(statuses, roles.FINAL_STATUS)]
        is_categorical = 0 < len(scored_values) <= min(_MAX_STATUS_VALUES, is_scored.sum() // 2)
        is_text = ~statuses.str.contains("[0-9]")
        if match_cells(statuses, roles.UNPLAYED_STATUS).any() or (is_categorical and is_text.any()):
            rows.columns["status"] = str(name)
            rows.cells["status"] = statuses.reindex(cells.index, fill_value="")
            return


def find_unmarked_zeros(rows: ImportRows, is_zero: pd.Series, runs: pd.DataFrame) -> pd.Series:
    """Return the 0–0 rows that lack the status or result that every scored row has."""
    if not is_zero.any():
        return is_zero
    is_scored = runs.notna().all(axis=1) & ~is_zero
    is_tie = is_scored & (runs["runs_scored"] == runs["runs_allowed"])
    is_unmarked = pd.Series(False, is_zero.index)
    # An empty winner cell is also how a tie is written, unless the file's other ties have a value.
    for role, evidence in [("status", is_scored), ("result", is_tie)]:
        is_empty = rows.get_text(role) == ""
        if evidence.any() and not is_empty[is_scored].any():
            is_unmarked |= is_zero & is_empty
    return is_unmarked


def find_non_final_rows(rows: ImportRows, has_score: pd.Series) -> pd.Series:
    """Return the rows of `has_score` that the option `final_status` excludes.

    Without the option, raise `AmbiguousInputError` if an unknown status distinguishes some of them.
    """
    if selected := rows.options.final_status:
        return has_score & _find_unselected(rows, "status", selected)
    if "status" in rows.cells:
        is_final = (rows.cells["status"] == "") | rows.match(roles.FINAL_STATUS, "status")
        _check_unknown_values(rows, "status", is_final[has_score], "have a final score")
    return has_score & False


def _find_unselected(rows: ImportRows, role: str, selected: Collection[str]) -> pd.Series:
    """Return the rows whose cell with `role` is neither empty nor one of `selected`."""
    option = roles.VALUE_OPTIONS[role]
    if role not in rows.cells:
        raise AmbiguousInputError(
            f"{option} is set, but no column was recognized as {role}.", "columns"
        )
    is_selected = rows.has_word(role, {"", *map(fold_text, selected)})
    if not is_selected.any():
        raise AmbiguousInputError(f"No row has {option} {_quote_values(selected)}.", option)
    return ~is_selected


def _check_unknown_values(rows: ImportRows, role: str, is_known: pd.Series, criterion: str) -> None:
    """Raise if the rows in `is_known.index` mix an unknown value of `role` with any other value."""
    cells = rows.get_text(role)[is_known.index]
    if map_unique(cells[~is_known], fold_text).nunique() + is_known.any() > 1:
        values = _quote_values(cells.unique().tolist())
        raise AmbiguousInputError(
            f"The column “{rows.columns[role]}” has the values {values}. Which games {criterion}?",
            roles.VALUE_OPTIONS[role],
        )


def _quote_values(values: Collection[str]) -> str:
    return format_truncated_list([f"“{value[:40]}”" for value in values])


def resolve_unplayed_games(rows: ImportRows, games: pd.DataFrame) -> pd.DataFrame:
    """Return `games` without duplicates and unscored games that will not be played."""
    if "date" in games:
        _clear_trailing_zeros(rows, games)
    if "game_id" in rows.cells:
        _skip_duplicate_ids(rows, games)
    if games["outcome"].hasnans or (games["canceled"] | games["postponed"]).any():
        _skip_unplayed_games(rows, games)
    return games.loc[rows.cells.index]


def _skip_unplayed_games(rows: ImportRows, games: pd.DataFrame) -> None:
    is_decided = games["outcome"].isna() & games["has_result"]
    rows.skip(is_decided, "The game has a result but no score.", SkipEffect.MISSING)
    is_canceled = games["canceled"] & ~games["postponed"]
    rows.skip(is_canceled, "The game was canceled.", SkipEffect.UNCOUNTED)
    is_moved = _find_rescheduled_games(games.loc[rows.cells.index], rows)
    rows.skip(is_moved, "The game was moved to another day.")
    if rows.options.makeups:
        return
    rows.skip(games["postponed"], "The game was postponed.", SkipEffect.OVERDUE)
    if "date" in games:
        games = games.loc[rows.cells.index]
        unplayed = games["outcome"].isna()
        overdue = unplayed & (games["date"] < _infer_cutoff_dates(games, unplayed))
        # A status such as Scheduled is trusted while the season has other games to play.
        in_progress = (unplayed & ~overdue).groupby(games["season"]).transform("any")
        overdue &= ~(games["pending"] & in_progress)
        reason = "The game has no score, though later games have been played."
        rows.skip(overdue, reason, SkipEffect.OVERDUE)


def _clear_trailing_zeros(rows: ImportRows, games: pd.DataFrame) -> None:
    """Mark the 0–0 games at the end of a season as unplayed, if there are several."""
    zeros = (games[_RUNS] == 0).all(axis=1) & ~games["awarded"]
    if not zeros.any():
        return
    cutoff_dates = _infer_cutoff_dates(games, zeros | games["outcome"].isna())
    placeholders = zeros & (games["date"] > cutoff_dates)
    if placeholders.sum() > _MAX_TRAILING_SCORELESS_TIES:
        rows.warn(placeholders, "The season ends with 0–0 games, in", "They are still to play.")
        games.loc[placeholders, [*_RUNS, "outcome"]] = np.nan


def _infer_cutoff_dates(games: pd.DataFrame, unplayed: pd.Series) -> pd.Series:
    """Return for each row the date that best separates its season's played games.

    This is not the date of the last score, since a game may be played weeks early.
    """
    by_day = (1 - 2 * unplayed).groupby([games["season"], games["date"]]).sum()
    lead = by_day.groupby("season").cumsum().rename("lead").reset_index()
    best = lead[lead["lead"] >= lead.groupby("season")["lead"].transform("max").clip(lower=0)]
    reached = best.groupby("season")["date"].max().reindex(games["season"]).set_axis(games.index)
    return reached.fillna(games["date"].min() - pd.Timedelta(days=1))


def _find_rescheduled_games(games: pd.DataFrame, rows: ImportRows) -> pd.Series:
    """Return the postponed games of seasons whose game counts are equal only without them."""
    if not games["postponed"].any():
        return games["postponed"]
    sides = pd.concat(games.assign(team=rows.get_text(role)) for role in rows.team_roles)
    by_team = sides[sides["team"] != ""].groupby(["season", "team"])["postponed"]
    counts = pd.DataFrame({"with": by_team.size(), "without": by_team.size() - by_team.sum()})
    even = counts.groupby("season").nunique() == 1
    return games["postponed"] & games["season"].map(even["without"] & ~even["with"])


def _skip_duplicate_ids(rows: ImportRows, games: pd.DataFrame) -> None:
    """Keep one row for each game id: the latest that has a score, or else the latest."""
    teams = list(rows.team_roles)
    listed = games.assign(**{role: rows.get_text(role) for role in ("game_id", *teams)})
    listed = listed[listed["game_id"] != ""].assign(scored=games["outcome"].notna())
    listed = listed.sort_values(["scored", *(["date"] if "date" in games else [])], kind="stable")
    same_game = ["season", "game_id", *teams]
    repeated = listed.duplicated(same_game, keep="last")
    last = listed.groupby(same_game)[_RUNS].transform("last")
    conflicting = repeated & listed["scored"] & (listed[_RUNS] != last).any(axis=1)
    rows.reject(conflicting, "has the id of another row, but not its score", "game_id")
    rows.skip(repeated, "Another row has the same game, by its id.")
