"""Parses a file with a row per game, or per team and game, into a row per game."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from xwins.core.importers import limits, roles, statuses
from xwins.core.importers.cells import fold_text, match_cells, normalize_header
from xwins.core.importers.columns import find_opponent_runs
from xwins.core.importers.date_inference import fill_dates, infer_dates_and_seasons
from xwins.core.importers.options import AmbiguousInputError, Shape
from xwins.core.importers.rows import SUMMARY_LABEL, ImportRows, parse_numbers, unify_spellings
from xwins.core.importers.scores import parse_scores

_AWAY_PREFIX, _PREFIX = r"(?i)(@|at )", r"(?i)^(@ ?|at |vs\.? )"
_FULL_GAME_INNINGS, _MAX_INNINGS = 9, 99
_MAX_GAMES_PER_DAY = 4
# Thresholds on the share of rows that match an opponent's row. Undated rows also match by chance.
_MIN_PAIRED_SHARE, _MAX_CHANCE_SHARE = 0.8, 0.2
_MIN_PAIRED_SHARE_UNDATED, _MAX_CHANCE_SHARE_UNDATED = 0.98, 0.5
_SYMMETRIC_TEAM_HEADERS = ("team1", "teama", "winningteam", "winner", "winnertie")


def parse_games(rows: ImportRows, file_name: str) -> pd.DataFrame:
    """Return a row for each listed game, in date order and indexed by row number.

    Columns: season, team, runs_scored, runs_allowed, outcome (1, 0 or -1; all three NaN if
    unplayed), awarded, and if the file has them: date, opponent, home, innings,
    extra_innings, league, division, opponent_league and opponent_division.
    """
    is_home_away = "home" in rows.cells
    team, opponent = rows.team_roles
    if team not in rows.cells:
        _validate_single_team(rows)
        rows.cells[team] = PurePath(file_name).stem[: limits.MAX_NAME_LENGTH] or "Your team"
        rows.notes.append("No column names the team, so it is named after the file.")
    _skip_non_game_rows(rows, team, opponent)
    statuses.skip_non_regular_games(rows)
    statuses.skip_placeholder_games(rows)
    home = pd.Series(True, rows.cells.index) if is_home_away else _parse_home_flags(rows)
    _validate_team_names(rows, team, opponent)
    _fill_absent_scores(rows)
    order = list(rows.table.cells)
    positions = {role: order.index(name) for role, name in rows.columns.items()}
    first_is_left = not is_home_away or positions[team] < positions[opponent]
    games = parse_scores(rows, first_is_left)
    if "score" in rows.cells:
        left_team = f"{team if first_is_left else opponent} team" if is_home_away else "team"
        rows.notes.append(f"The first number of a score is the {left_team}'s.")
    timing = infer_dates_and_seasons(rows, file_name)
    games = games.loc[timing.index]
    games = games.join(fill_dates(rows, timing, games["runs_scored"].notna()))
    games = statuses.resolve_unplayed_games(rows, games)

    games["team"] = rows.cells[team]
    if opponent in rows.cells:
        games["opponent"] = rows.cells[opponent]
    if home is not None:
        games["home"] = home.loc[games.index]
    if "innings" in rows.cells:
        games["innings"], games["extra_innings"] = _parse_innings(rows)
    for group in ("league", "division"):
        unify_spellings(rows, group, f"home_{group}", f"away_{group}")
        for column, role in [(group, f"home_{group}"), (f"opponent_{group}", f"away_{group}")]:
            games[column] = rows.get_text(role if role in rows.cells else group)
    return _sort_by_date(games.loc[rows.cells.index])


def _fill_absent_scores(rows: ImportRows) -> None:
    """Add the score roles that have no column: empty, or from the opponent's row of each game."""
    absent_roles = [role for role in rows.score_roles if role not in rows.cells]
    if absent_roles == ["runs_allowed"]:
        rows.cells["runs_allowed"] = find_opponent_runs(rows.cells).fillna("")
        rows.notes.append("Runs allowed are taken from the opponent's row of each game.")
    elif absent_roles:
        rows.cells[absent_roles] = ""
        rows.notes.append("No column holds scores, so every game is still to play.")


def _parse_innings(rows: ImportRows) -> tuple[pd.Series, pd.Series]:
    """Return the innings begun, and whether they exceed the file's most frequent length."""
    innings = parse_numbers(rows, "innings")
    filled = innings.fillna(_FULL_GAME_INNINGS)
    # Baseball-Reference leaves the cell empty for nine innings. Elsewhere, empty is unknown.
    begun = filled if rows.columns["innings"] == "Inn" else innings
    begun = begun.apply(np.ceil)  # Eight and a half may be written 8.5.
    return begun.where(begun.between(1, _MAX_INNINGS)), filled > filled.mode().max()


def _validate_single_team(rows: ImportRows) -> None:
    """Raise if a file with no team column appears to hold several teams' games."""
    if "team" in rows.options.columns or rows.options.shape == Shape.TEAM_GAMES:
        return
    for name in rows.table.cells.columns.drop(list(rows.columns.values())):
        cells = rows.table.cells[name]
        if normalize_header(name).endswith(("team", "club")) and cells[cells != ""].nunique() > 1:
            raise AmbiguousInputError(
                f"No column was recognized as team, though “{name}” may be.", "columns"
            )
    days = rows.get_text("date")[rows.get_text("date") != ""]
    has_too_many_per_day = days.value_counts().median() > _MAX_GAMES_PER_DAY
    original, swapped = (
        sorted(zip(rows.get_text("date"), *map(rows.get_text, order), strict=True))
        for order in (rows.score_roles, rows.score_roles[::-1])
    )
    is_mirrored = len(days) and original == swapped and any(row[1] != row[-1] for row in original)
    if has_too_many_per_day or is_mirrored:
        raise AmbiguousInputError(
            "No column was recognized as team, and these look like several teams' games.", "columns"
        )


def _skip_non_game_rows(rows: ImportRows, team: str, opponent: str) -> None:
    cells = rows.table.cells.loc[rows.cells.index]
    named = [rows.get_text(role) != "" for role in (team, opponent) if role in rows.columns]
    two_teams = named[0] & named[1] if len(named) == 2 else False
    summary = match_cells(cells.iloc[:, 0], SUMMARY_LABEL)
    summary |= rows.match(SUMMARY_LABEL, team, opponent, "date")
    rows.skip(summary & ~np.asarray(two_teams), "It is a row of totals.")
    rows.skip((cells != "").sum(axis=1) == 1, "It is a heading or a remark.")
    if named:
        rows.skip(~(named[0] | named[-1]), "It names no team.")
    rows.skip(rows.match(re.compile("bye$"), team, opponent), "It is a bye.")


def _parse_home_flags(rows: ImportRows) -> pd.Series | None:
    """Return whether each row's team is at home, or None if the file does not say."""
    if "side" in rows.cells:
        sides = rows.map_text("side", fold_text)
        away_words = roles.AWAY_WORDS | ({"v"} if (sides == "h").any() else set())  # For visitor.
        known = sides.isin(["", *roles.HOME_WORDS, *away_words, *roles.NEUTRAL_WORDS])
        rows.reject(~known, "does not say home or away", "side")
        # An empty cell means the side that no cell names.
        empty_is_home = not sides.isin(roles.HOME_WORDS - away_words).any()
        return sides.isin(roles.HOME_WORDS - away_words) | ((sides == "") & empty_is_home)
    opponents = rows.get_text("opponent")
    if opponents.str.match(_PREFIX).any() and not rows.get_text("team").str.match(_PREFIX).any():
        rows.cells["opponent"] = opponents.str.replace(_PREFIX, "", regex=True)
        return ~opponents.str.match(_AWAY_PREFIX)
    return None


def _validate_team_names(rows: ImportRows, team: str, opponent: str) -> None:
    for role in (team, opponent):
        if role in rows.cells:
            label = roles.ROLES[role].label.lower()
            rows.reject(rows.cells[role] == "", f"has nothing for {label}")
    limits.check_count(unify_spellings(rows, team, opponent), limits.MAX_TEAMS, "teams")
    rows.reject(rows.get_text(team) == rows.get_text(opponent), "has a team playing itself", team)


def _sort_by_date(games: pd.DataFrame) -> pd.DataFrame:
    if "date" not in games:
        return games
    steps = games["date"].diff()
    if (steps < pd.Timedelta(0)).sum() > (steps > pd.Timedelta(0)).sum():
        games = games.iloc[::-1]  # A newest-first file also reverses its doubleheaders.
    return games.sort_values("date", kind="stable")


def deduplicate_games(rows: ImportRows, games: pd.DataFrame) -> tuple[Shape, pd.DataFrame]:
    """Return the file's shape, and `games` with one row for each game.

    Adds the column `both`: whether the opponent is also one of the league's teams.
    """
    if "opponent" not in games:
        if rows.options.shape == Shape.GAMES:
            raise AmbiguousInputError(
                "A row per game needs a column for each of the two teams.", "columns"
            )
        return Shape.TEAM_GAMES, games.assign(both=False)
    shape = rows.options.shape
    is_symmetric = normalize_header(rows.columns.get("team", "")) in _SYMMETRIC_TEAM_HEADERS
    if shape == Shape.GAMES or (not shape and ("home" in rows.cells or is_symmetric)):
        return Shape.GAMES, games.assign(both=True)
    listed = pd.MultiIndex.from_frame(games[["season", "team"]])
    both = pd.MultiIndex.from_frame(games[["season", "opponent"]]).isin(listed)
    game = _assign_game_ids(games)
    is_paired = game.duplicated(keep=False)
    if not shape and _infer_shape(games, is_paired[both]) == Shape.GAMES:
        return Shape.GAMES, games.assign(both=True)
    _validate_unpaired_rows(rows, games[both & ~is_paired])
    games = games.assign(both=both)
    if "home" in games:  # Keep the home team's row.
        has_home_row = games["home"].groupby(game).transform("any")
        game = game[games["home"] | ~has_home_row]
    games = games.loc[game.drop_duplicates().index]
    return Shape.TEAM_GAMES, games[games.index.isin(rows.cells.index)]


def _assign_game_ids(games: pd.DataFrame) -> pd.Series:
    """Return ids that are equal for the two teams' rows of one game."""
    forward = games["team"] < games["opponent"]
    keys = games[[name for name in ("season", "date") if name in games]].copy()
    for own_column, opponent_column in [("team", "opponent"), ("runs_scored", "runs_allowed")]:
        keys[own_column] = games[own_column].where(forward, games[opponent_column])
        keys[opponent_column] = games[opponent_column].where(forward, games[own_column])
    keys["outcome"] = games["outcome"].where(forward, 0 - games["outcome"])
    group_ids = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    # Identical rows may be a doubleheader, so the nth row pairs with the opponent's nth.
    return group_ids * len(games) + group_ids.groupby([group_ids, forward]).cumcount()


def _infer_shape(games: pd.DataFrame, is_paired: pd.Series) -> Shape:
    if games["team"].nunique() == 1 or games.groupby("season")["team"].nunique().max() == 1:
        return Shape.TEAM_GAMES
    dated = "date" in games
    if is_paired.mean() >= (_MIN_PAIRED_SHARE if dated else _MIN_PAIRED_SHARE_UNDATED):
        return Shape.TEAM_GAMES
    if is_paired.mean() <= (_MAX_CHANCE_SHARE if dated else _MAX_CHANCE_SHARE_UNDATED):
        return Shape.GAMES
    cause = (
        "No opponent has rows of its own, so these may be a whole league's games or a few teams'."
        if is_paired.empty
        else f"{is_paired.sum():,} of {len(games):,} rows match a row of the opponent's, so "
        "games may be listed once or twice."
    )
    raise AmbiguousInputError(cause, "shape")


def _validate_unpaired_rows(rows: ImportRows, unpaired: pd.DataFrame) -> None:
    """Reject unpaired rows that conflict with an opponent's row, and warn of the rest."""
    matchups = pd.MultiIndex.from_frame(unpaired[["season", "team", "opponent"]])
    has_conflict = pd.MultiIndex.from_frame(unpaired[["season", "opponent", "team"]]).isin(matchups)
    rows.reject(
        pd.Series(has_conflict, unpaired.index),
        "has another score, result or date than its opponent's row",
    )
    rows.warn(
        pd.Series(~has_conflict, unpaired.index),
        "The opponent has no row for the game in",
        "It counts for both teams.",
    )
